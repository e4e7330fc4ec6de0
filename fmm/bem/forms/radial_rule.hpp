// Rules for the variable `s` of close_pair.hpp, which scales the separation from 0 to 1.
#pragma once

#include <span>

#include "fmm/bem/forms/pair_job.hpp"
#include "kernels/arithmetic.hpp"

namespace farfield::FARFIELD_BACKEND {

struct RadialNode {
  double scale;
  double terms[3];  ///< `(1 - s)^2`, `s (1 - s)` and `s^2`, of which a product of two shapes is made.
  double weight;
  double log_weight;  ///< Times the logarithm of the whole separation.
};

/// At first it is that of elements which are apart: `s` is 1.
struct RadialRule {
  RadialNode nodes[bem::LineRules::most_points];
  int count = 1;
  bool finite_part = false;

  RadialRule() { nodes[0] = {1, {0, 0, 1}, 1, 0}; }

  /// For triangles that share so many corners. A wave turns by up to `radians` along a separation.
  void set_for_touching(const bem::PairJob& job, int shared, double radians) {
    const bem::Integrals& integrals = job.integrals;
    const int degree = 1 + integrals.shapes(integrals.test) / 2 + integrals.shapes(integrals.trial) / 2 + 1;
    place(job, (degree + terms_for(radians, job.tolerance) + 1) / 2);
    RadialNode merged{1, {}, 1, 0};
    for (RadialNode& node : std::span(nodes, count)) {
      node.weight *= (shared == 3 ? 2 : 4) * integer_power(node.scale, 4 - shared) *
                     integer_power(1 - node.scale, shared - 1);
      const double weight = node.weight / integer_power(node.scale, integrals.power());
      for (int term = 0; term < 3; ++term) merged.terms[term] += weight * node.terms[term];
    }
    // A static kernel scales as a power, so one value serves the whole ray.
    if (integrals.has_waves()) return;
    nodes[0] = merged;
    count = 1;
  }

  /// For a point in a triangle's plane: Hadamard's finite part, which is also any principal value. It is
  /// exact where `s^3` times the integrand is a polynomial of lower degree than the rule has nodes.
  void set_for_finite_part(const bem::PairJob& job, double radians) {
    finite_part = true;
    place(job, 3 + terms_for(radians, 1e-2 * job.tolerance));
    // For each shifted Legendre polynomial: the finite part of it over `s^2`, and its slope at 0.
    double integrals[bem::LineRules::most_points] = {};
    double slopes[bem::LineRules::most_points];
    for (const RadialNode& node : std::span(nodes, count)) {
      for_legendre(node.scale, [&](int n, double value) {
        const double at_zero = n % 2 == 0 ? 1 : -1;
        slopes[n] = -at_zero * n * (n + 1);
        integrals[n] +=
            node.weight * ((value - at_zero - slopes[n] * node.scale) / (node.scale * node.scale) - at_zero);
      });
    }
    for (RadialNode& node : std::span(nodes, count)) {
      const double gain = std::exchange(node.weight, 0) * integer_power(node.scale, 3);
      for_legendre(node.scale, [&](int n, double value) {
        node.weight += gain * (2 * n + 1) * value * integrals[n];
        node.log_weight += gain * (2 * n + 1) * value * slopes[n];
      });
    }
  }

 private:
  /// In a polynomial that follows the wave. At least 1.
  static int terms_for(double radians, double tolerance) {
    int terms = 0;
    for (double error = 1; error > tolerance && terms < 64; error *= radians / (4 * terms)) ++terms;
    return terms;
  }

  void place(const bem::PairJob& job, int points) {
    count = std::min(points, +bem::LineRules::most_points);
    for (int index = 0, first = count * (count - 1) / 2; index < count; ++index) {
      const double s = job.line_rules->nodes[first + index];
      nodes[index] = {s, {(1 - s) * (1 - s), s * (1 - s), s * s}, job.line_rules->weights[first + index], 0};
    }
  }

  template <class Visit>
  void for_legendre(double s, const Visit& visit) const {
    double before = 0;
    double value = 1;
    for (int n = 0; n < count; ++n) {
      visit(n, value);
      before = std::exchange(value, ((2 * n + 1) * (2 * s - 1) * value - n * before) / (n + 1));
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
