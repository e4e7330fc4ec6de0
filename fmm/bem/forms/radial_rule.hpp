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
  RadialNode nodes[8 * bem::LineRules::most_points];
  int count = 1;
  bool finite_part = false;

  RadialRule() { nodes[0] = {1, {0, 0, 1}, 1, 0}; }

  /// For triangles that share so many corners. A wave turns by up to `radians` along a separation.
  void set_for_touching(const bem::PairJob& job, int shared, double radians) {
    const bem::Integrals& integrals = job.integrals;
    const int degree = 1 + integrals.shapes(integrals.test) / 2 + integrals.shapes(integrals.trial) / 2 + 1;
    count = 0;
    append(job, (degree + terms_for(radians, job.tolerance) + 1) / 2, 0, 1);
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
    // A polynomial follows a wave only so far. Gauss rules take the rest, in stretches that double.
    double reach = 1;
    while (radians * reach > 4 && reach > 0x1p-7) reach /= 2;
    count = 0;
    append(job, 3 + terms_for(radians * reach, 1e-2 * job.tolerance), 0, 1);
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
      const double place = node.scale;
      const double gain = node.weight * integer_power(place * reach, 3) / reach;
      node = node_at(place * reach, 0);
      for_legendre(place, [&](int n, double value) {
        node.weight += gain * (2 * n + 1) * value * (integrals[n] + slopes[n] * std::log(reach));
        node.log_weight += gain * (2 * n + 1) * value * slopes[n];
      });
    }
    const int first = count;
    while (reach < 1) {
      append(job, 7 + terms_for(radians * reach, 1e-2 * job.tolerance) / 2, reach, reach);
      reach *= 2;
    }
    for (RadialNode& node : std::span(nodes, count).subspan(first)) node.weight *= node.scale;
  }

 private:
  /// In a polynomial that follows the wave. At least 1.
  static int terms_for(double radians, double tolerance) {
    int terms = 0;
    double error = 1;
    while (error > tolerance && terms < 64) error *= radians / (4 * ++terms);
    return terms;
  }

  static RadialNode node_at(double s, double weight) {
    return {s, {(1 - s) * (1 - s), s * (1 - s), s * s}, weight, 0};
  }

  void append(const bem::PairJob& job, int points, double start, double length) {
    points = std::min(points, +bem::LineRules::most_points);
    for (int place = points * (points - 1) / 2; place < points * (points + 1) / 2; ++place)
      nodes[count++] =
          node_at(start + length * job.line_rules->nodes[place], length * job.line_rules->weights[place]);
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
