#include "fmm/bem/rules.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace farfield::bem {
namespace {

constexpr double third = 1.0 / 3;

LineRules make_line_rules() {
  LineRules rules{};
  for (int points = 1, place = 0; points <= LineRules::most_points; ++points) {
    for (int index = 0; index < points; ++index, ++place) {
      double x = std::cos(std::numbers::pi * (index + 0.75) / (points + 0.5));
      double slope = 1;
      for (int newton_step = 0; newton_step < 6; ++newton_step) {
        double before = 1;
        double legendre = x;
        for (int n = 2; n <= points; ++n)
          before = std::exchange(legendre, ((2 * n - 1) * x * legendre - (n - 1) * before) / n);
        slope = points * (x * legendre - before) / (x * x - 1);
        x -= legendre / slope;
      }
      rules.nodes[place] = (1 - x) / 2;
      rules.weights[place] = 1 / ((1 - x * x) * slope * slope);
    }
  }
  return rules;
}

/// The points whose barycentric coordinates are `a`, `b` and the rest, in any order, each with this weight.
struct Orbit {
  double a;
  double b;
  double weight;
};

/// A coordinate has the values 1, `v` and `-1 - v` at the corners, or less.
double worst_miss(const TriangleRule& rule) {
  const int n = rule.order;
  double worst = 0;
  for (const double v : {0.0, -0.25, -0.5}) {
    double error = 0;
    for (int i = 0; i <= n; ++i) {
      for (int j = 0; i + j <= n; ++j)
        error += 2 * std::pow(v, i) * std::pow(-1 - v, j) / ((n + 1) * (n + 2));
    }
    for (const TriangleRule::Node& node : rule.nodes)
      error -= node.weight * std::pow(node.first * (v - 1) + node.second * (-2 - v), n);
    worst = std::max(worst, std::fabs(error));
  }
  return worst;
}

TriangleRule symmetric_rule(int order, std::initializer_list<Orbit> orbits) {
  TriangleRule rule{{}, order};
  for (const auto [a, b, weight] : orbits) {
    if (a == third) {
      rule.nodes.push_back({0, 0, weight});
      continue;
    }
    std::array coordinates{a, b, 1 - a - b};
    std::ranges::sort(coordinates);
    do {
      rule.nodes.push_back({coordinates[0] - third, coordinates[1] - third, weight});
    } while (std::ranges::next_permutation(coordinates).found);
  }
  rule.miss = worst_miss(rule);
  return rule;
}

/// A square's product rule, with one side shrunk to a corner.
TriangleRule collapsed_rule(int along) {
  const double* nodes = line_rules().nodes + along * (along - 1) / 2;
  const double* weights = line_rules().weights + along * (along - 1) / 2;
  TriangleRule rule{{}, 2 * along - 1, std::ldexp(1.0, -2 * along)};
  for (int i = 0; i < along; ++i) {
    for (int j = 0; j < along; ++j)
      rule.nodes.push_back({nodes[i] - third, (1 - nodes[i]) * nodes[j] - third,
                            2 * weights[i] * weights[j] * (1 - nodes[i])});
  }
  return rule;
}

/// The 6- and 12-point rules are Dunavant's (1985), and the 7-point one is Radon's.
std::vector<TriangleRule> make_triangle_rules() {
  const auto twice = [](double a, double weight) { return Orbit{a, a, weight}; };
  const double root = std::sqrt(15.0);
  std::vector rules{symmetric_rule(2, {twice(third, 1)}), symmetric_rule(3, {twice(1.0 / 6, third)}),
                    symmetric_rule(5, {twice(0.445948490915965, 0.223381589678011),
                                       twice(0.091576213509771, 0.109951743655322)}),
                    symmetric_rule(6, {twice(third, 0.225), twice((6 - root) / 21, (155 - root) / 1200),
                                       twice((6 + root) / 21, (155 + root) / 1200)}),
                    symmetric_rule(7, {twice(0.249286745170910, 0.116786275726379),
                                       twice(0.063089014491502, 0.050844906370207),
                                       {0.053145049844817, 0.310352451033784, 0.082851075618374}})};
  for (const int along : {5, 6, 7, 8, 10, 12, 16, 20, 26, 32}) rules.push_back(collapsed_rule(along));
  for (TriangleRule& rule : rules) {
    // The harmonics of a degree have larger coefficients than its powers.
    rule.near_miss = rule.miss * std::pow(1.3, rule.order);
    rule.wave_miss = rule.miss / std::tgamma(rule.order + 1);
  }
  return rules;
}

}  // namespace

const LineRules& line_rules() {
  static const LineRules rules = make_line_rules();
  return rules;
}

const std::vector<TriangleRule>& triangle_rules() {
  static const std::vector<TriangleRule> rules = make_triangle_rules();
  return rules;
}

Vector3 TriangleRule::point(const Panel& panel, const Node& node) {
  const auto& [a, b, c] = panel.corners;
  Vector3 point = panel.centroid;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] += node.first * (b[axis] - a[axis]) + node.second * (c[axis] - a[axis]);
  return point;
}

double TriangleRule::most_radians(double tolerance) const {
  return std::pow(tolerance / wave_miss, 1.0 / order);
}

}  // namespace farfield::bem
