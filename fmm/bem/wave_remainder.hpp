// What a wavenumber adds to the static integrals of triangle_integrals.hpp, by Gauss rules along the edges.
#pragma once

#include "fmm/bem/triangle_integrals.hpp"

namespace farfield::FARFIELD_BACKEND {

class WaveRemainder {
 public:
  explicit WaveRemainder(const bem::Integrand& integrand)
      : wave_(Wave<double>::of({{integrand.wavenumber.real(), integrand.wavenumber.imag()}})),
        ik_{-wave_.decay, wave_.oscillation},
        size_(std::abs(integrand.wavenumber)),
        over_ik_{ik_.real / size_ / size_, -ik_.imaginary / size_ / size_},
        integrand_(integrand) {}

  /// Also calls `visit(edge, weight, distance)` for each node along the edges.
  template <class Visit>
  [[nodiscard]] FARFIELD_INLINE Layers<Waves> layers_of(const TriangleView& view, const Visit& visit) const {
    const Waves lift = phase_over(wave_, view.depth);
    Layers<Waves> sums{{view.layers.single, Doubles{}}, {view.solid_angle, Doubles{}}, {}, {}};
    for (const TriangleView::Edge& edge : view.edges) add_edge(view, edge, lift, sums, visit);
    Layers<Waves> layers;
    layers.single = lift * sums.single;
    layers.dipole = lift * (Waves{view.layers.dipole, Doubles{}} - sums.dipole * ik_ * view.height);
    layers.single_slope = sums.single_slope + Waves{view.layers.single_slope, Doubles{}} -
                          (layers.dipole - Waves{view.layers.dipole, Doubles{}}) * view.facing;
    layers.dipole_slope = sums.dipole_slope + Waves{view.layers.dipole_slope, Doubles{}} +
                          layers.single * wave_.square * view.facing;
    return layers;
  }

 private:
  /// The Gauss points for an integrand that is analytic in an ellipse of this ratio, and turns by `radians`.
  [[nodiscard]] int points_for(double error, double ratio, double radians) const {
    int points = 0;
    for (const double gain = 1 / (ratio * ratio); error > integrand_.tolerance; ++points) error *= gain;
    return std::max(points, 1) + static_cast<int>(0.7 * radians);
  }

  template <class Visit>
  FARFIELD_INLINE void add_edge(const TriangleView& view, const TriangleView::Edge& edge, Waves lift,
                                Layers<Waves>& sums, const Visit& visit) const {
    const double radians = size_ * edge.length;
    const double nearest = -largest_lane(-edge.reach) / edge.length;
    const double error = std::min(size_ * largest_lane(edge.reach), 2.0) * std::max(radians, 1.0);
    // Near an edge, or where the kernel decays along it, the nodes crowd about the foot: `l = scale sinh(s)`.
    const bool crowded = nearest < 1.3 || wave_.decay * edge.length > 4;
    Doubles first = edge.start;
    Doubles span = broadcast(edge.length);
    Doubles scale{};
    int points = 0;
    if (crowded) {
      const double least = 0.1 * std::sqrt(integrand_.tolerance) * edge.length / std::max(radians, 1.0);
      scale = at_least(square_root(edge.inside * edge.inside + view.height * view.height), least);
      first = area_sine(edge.start / scale);
      span = area_sine((edge.start + edge.length) / scale) - first;
      const double longest = largest_lane(span);
      const double width = 2.4 / longest;
      points = points_for(error, std::min(width + std::sqrt(1 + width * width), 8.0),
                          std::fabs(wave_.oscillation) * edge.length * std::max(1.0, std::sqrt(longest)));
    } else {
      // The wave itself grows in a wide ellipse.
      points = points_for(error * nearest,
                          std::min(nearest + std::sqrt(nearest * nearest - 1), 4 + 6 / radians), radians);
    }
    const int stretches = (points - 1) / bem::LineRules::most_points + 1;
    points = stretches > 1 ? bem::LineRules::most_points : points;
    const int rule = points * (points - 1) / 2;
    span *= 1.0 / stretches;
    for (int stretch = 0; stretch < stretches; ++stretch, first += span) {
      for (int node = rule; node < rule + points; ++node) {
        Doubles way = first + span * integrand_.line_rules->nodes[node];
        Doubles weight = span * integrand_.line_rules->weights[node];
        if (crowded) {
          const Doubles growth = two_to_the<Accuracy::full>(way * std::numbers::log2e);
          way = 0.5 * scale * (growth - 1 / growth);
          weight *= scale * growth - way;
        }
        visit(edge, weight, add_node(view, edge, lift, way, weight, sums));
      }
    }
  }

  FARFIELD_INLINE static Doubles area_sine(Doubles x) {
    const Doubles size = logarithm(absolute(x) + square_root(1 + x * x));
    return x < 0 ? -size : size;
  }

  /// Returns the distance to the node.
  FARFIELD_INLINE Doubles add_node(const TriangleView& view, const TriangleView::Edge& edge, Waves lift,
                                   Doubles way, Doubles weight, Layers<Waves>& sums) const {
    const Doubles in_plane = edge.inside * edge.inside + way * way + 1e-18 * edge.length * edge.length;
    const Doubles distance = square_root(in_plane + view.height * view.height);
    const Doubles total = distance + view.depth;
    const Doubles over_all = 1 / (distance * total * in_plane);
    const Doubles inverse = over_all * total * in_plane;
    const Doubles over_total = over_all * distance * in_plane;
    const Doubles rise = in_plane * over_total;
    const Waves phase = phase_over(wave_, rise);

    const Waves w{ik_.real * rise, ik_.imaginary * rise};
    const Waves quotient =
        Waves{phase.real - 1, phase.imaginary} * over_ik_ * (over_all * distance * total * total);
    const Waves series = w * (Waves{0.5 + w.real * (1.0 / 6), w.imaginary * (1.0 / 6)} + w * w * (1.0 / 24));
    const auto small = rise * size_ < 4e-3;
    const Waves term =
        Waves{small ? series.real : quotient.real - 1, small ? series.imaginary : quotient.imaginary} *
        (weight * edge.inside * over_total);
    sums.single = sums.single + term;
    sums.dipole = sums.dipole + term * inverse;
    if (!integrand_.slopes) return distance;
    const Waves whole = lift * phase;
    const Waves change{whole.real - 1, whole.imaginary};
    sums.single_slope = sums.single_slope - change * (weight * inverse * edge.outward);
    sums.dipole_slope = sums.dipole_slope + (change - whole * ik_ * distance) *
                                                (weight * inverse * inverse * inverse * edge.twist);
    return distance;
  }

  Wave<double> wave_;
  Complex<double> ik_;
  double size_;
  Complex<double> over_ik_;
  const bem::Integrand& integrand_;
};

}  // namespace farfield::FARFIELD_BACKEND
