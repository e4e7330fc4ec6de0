// Gauss rules on lines and triangles.
#pragma once

#include <vector>

#include "fmm/bem/integrand.hpp"

namespace farfield::bem {

const LineRules& line_rules();

struct TriangleRule {
  /// At `centroid + first (b - a) + second (c - a)`, so that a point at the centroid has its very bits.
  struct Node {
    double first;
    double second;
    double weight;  ///< They add up to 1.

    /// Times one of 3 barycentric coordinates, or of 1 shape, which is constant.
    [[nodiscard]] constexpr double weight_of(int shape, int shapes) const {
      if (shapes == 1) return shape == 0 ? weight : 0;
      return weight * (1.0 / 3 + (shape == 0 ? -first - second : shape == 1 ? first : second));
    }
  };

  std::vector<Node> nodes;
  int order = 0;  ///< The lowest power that it gets wrong.
  /// Its worst error in the mean of that power of a coordinate, over a triangle of radius 1.
  double miss = 0;
  // What the powers of a `Strain` are multiplied by.
  double near_miss = 0;
  double wave_miss = 0;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] static Vector3 point(const Panel& panel, const Node& node);
  /// The greatest radius, in radians of a wave, at which it has this relative error.
  [[nodiscard]] double most_radians(double tolerance) const;
};

/// What a rule is up against on one triangle.
struct Strain {
  double ratio;      ///< The triangle's radius, over the distance from its centroid to a singularity.
  double radians;    ///< Of a wave, in that radius.
  double roughness;  ///< How much a linear factor changes in that radius, beside its size.
};

/// The first of the rules whose relative error is about `tolerance` or less, or -1.
inline int first_rule_within(std::span<const TriangleRule> rules, const Strain& strain, double tolerance) {
  double near = 1;
  double wave = 1;
  int power = 1;
  for (const TriangleRule& rule : rules) {
    for (; power < rule.order; ++power) {
      near *= strain.ratio;
      wave *= strain.radians;
    }
    const double error = rule.near_miss * near * (strain.ratio + strain.roughness) +
                         rule.wave_miss * wave * (strain.radians + rule.order * strain.roughness);
    if (error <= tolerance) return static_cast<int>(&rule - rules.data());
  }
  return -1;
}

/// Ever finer ones. The first have 1, 3, 6, 7 and 12 points.
const std::vector<TriangleRule>& triangle_rules();

}  // namespace farfield::bem
