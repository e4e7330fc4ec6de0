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
  };

  std::vector<Node> nodes;
  int order = 0;  ///< The lowest power that it gets wrong.
  /// Its worst error in the mean of that power of a coordinate, over a triangle of radius 1.
  double miss = 0;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] static Vector3 point(const Panel& panel, const Node& node);
  /// The greatest radius, in radians of a wave, at which it has this relative error.
  [[nodiscard]] double most_radians(double tolerance) const;
};

/// Ever finer ones. The first have 1, 3, 6, 7 and 12 points.
const std::vector<TriangleRule>& triangle_rules();

}  // namespace farfield::bem
