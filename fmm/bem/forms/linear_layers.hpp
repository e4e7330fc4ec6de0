// The integrals over one triangle of a scalar kernel and its gradient, times linear functions, at a pack of
// points that may be very close.
//
// They follow from triangle_integrals.hpp's by the divergence theorem. With `p` the way from a point's foot,
// `z` its height, `m` each edge's outward normal, `g` a vector in the plane, and `F = (e^(i k R) - 1) / (i
// k)`:
//
//   (g . p) G         sum of (g . m) F dl
//   (g . p) grad G    g single + sum of (normal z (g . m) - m (g . p)) G dl
#pragma once

#include "fmm/bem/forms/elastic_layers.hpp"
#include "fmm/bem/wave_remainder.hpp"

namespace farfield::FARFIELD_BACKEND {

class LinearLayers {
 public:
  LinearLayers(const bem::PairJob& job, const Simplex& triangle, const bem::Vector3& normal, int shapes)
      : job_(job),
        triangle_(triangle),
        panel_(panel_of(triangle, normal)),
        outline_(panel_),
        shapes_(shapes) {
    for (int corner = 0; corner < 3; ++corner) {
      const int edge = (corner + 1) % 3;
      const Triple slope = triple_of(outline_.outward[edge]) * (-outline_.length[edge] / (2 * panel_.area));
      for (int shape = 0; shape < shapes && shapes > 1; ++shape)
        slopes_[shape] = slopes_[shape] + slope * triangle.shapes[corner][shape];
    }
  }

  /// The means of what `sum_over_nodes` adds up, for the same `scale`.
  __attribute__((noinline)) void find_means(const WideVector& points, double scale,
                                            const PairSetting& setting, NodeSums& sums) const {
    const bem::Integrals& integrals = job_.integrals;
    const bool solid = integrals.family == bem::Family::elastic;
    const TriangleView view(panel_, outline_, points, {}, Doubles{}, 0, solid);
    if (solid) return combine_for_solid(view, points, scale, setting, sums);
    if (!integrals.has_waves()) return combine(view, points, static_parts(view), scale, setting, sums);
    const std::complex<double> k(integrals.wavenumber[0] * std::fabs(scale),
                                 integrals.wavenumber[1] * std::fabs(scale));
    combine(view, points, wave_parts(view, k), scale, setting, sums);
  }

 private:
  template <class Value>
  struct Parts {
    Value single;
    Value dipole;
    Value of_kernel[3];  ///< Along each edge: the integrals of `G`, of `l G` and of `F`.
    Value of_way[3];
    Value of_primitive[3];
  };

  static bem::Panel panel_of(const Simplex& triangle, const bem::Vector3& normal) {
    bem::Panel panel{{}, {}, normal, 0, triangle.radius()};
    for (int corner = 0; corner < 3; ++corner)
      panel.corners[corner] = {triangle.position[corner].x, triangle.position[corner].y,
                               triangle.position[corner].z};
    panel.area = std::sqrt((triangle.position[1] - triangle.position[0])
                               .cross(triangle.position[2] - triangle.position[0])
                               .square()) /
                 2;
    return panel;
  }

  FARFIELD_INLINE static Parts<Doubles> static_parts(const TriangleView& view) {
    Parts<Doubles> parts{view.layers.single, view.layers.dipole, {}, {}, {}};
    for (int index = 0; index < 3; ++index) {
      const TriangleView::Edge& edge = view.edges[index];
      const Doubles middle = edge.start + edge.length / 2;
      const Doubles rise = 2 * edge.length * middle / edge.reach;
      parts.of_kernel[index] = edge.of_inverse;
      parts.of_way[index] = rise;
      parts.of_primitive[index] =
          0.5 * (middle * rise + edge.reach * (edge.length / 2) +
                 (edge.inside * edge.inside + view.height * view.height) * edge.of_inverse);
    }
    return parts;
  }

  [[nodiscard]] Parts<Waves> wave_parts(const TriangleView& view, std::complex<double> k) const {
    // A sliver's edges cancel each other, once for its area and once for a linear function.
    const double breadth = std::min(panel_.area / (panel_.radius * panel_.radius), 1.0);
    const bem::Integrand integrand{nullptr, nullptr, job_.line_rules, k,
                                   std::max(job_.tolerance * breadth * breadth, 1e-14)};
    const Wave<double> wave = Wave<double>::of({{k.real(), k.imag()}});
    const Complex<double> ik{-k.imag(), k.real()};
    const Complex<double> over_ik = Complex<double>{ik.real, -ik.imaginary} * (1 / squared_size(ik));
    // `F - R`.
    const auto excess = [&](Doubles r, Waves phase) {
      const Waves w = Waves{r, Doubles{}} * ik;
      const Waves series =
          w * (Waves{0.5 + w.real * (1.0 / 6), w.imaginary * (1.0 / 6)} + w * w * (1.0 / 24)) * r;
      const Waves quotient = Waves{phase.real - 1, phase.imaginary} * over_ik;
      const auto small = r * r * squared_size(ik) < 1.6e-5;
      return Waves{small ? series.real : quotient.real - r, small ? series.imaginary : quotient.imaginary};
    };
    const Parts<Doubles> still = static_parts(view);
    Parts<Waves> parts{};
    const Layers<Waves> layers = WaveRemainder(integrand).layers_of(
        view, [&](const TriangleView::Edge& edge, Doubles weight, Doubles r) {
          const auto index = &edge - view.edges;
          const Waves more = excess(r, phase_over(wave, r));
          parts.of_primitive[index] = parts.of_primitive[index] + more * weight;
          parts.of_kernel[index] =
              parts.of_kernel[index] + Waves{more.real + r, more.imaginary} * ik * (weight / r);
        });
    parts.single = layers.single;
    parts.dipole = layers.dipole;
    for (int index = 0; index < 3; ++index) {
      const Doubles first = (view.edges[index].reach - still.of_way[index]) / 2;
      const Doubles second = first + still.of_way[index];
      parts.of_way[index] = excess(second, phase_over(wave, second)) - excess(first, phase_over(wave, first));
      parts.of_way[index].real += still.of_way[index];
      parts.of_kernel[index].real += still.of_kernel[index];
      parts.of_primitive[index].real += still.of_primitive[index];
    }
    return parts;
  }

  [[nodiscard]] FARFIELD_INLINE Doubles at_foot_of(const WideVector& points, int shape) const {
    Doubles at_foot = broadcast(triangle_.shapes[0][shape]);
    for (int axis = 0; axis < 3; ++axis)
      at_foot += (points[axis] - panel_.corners[0][axis]) * slopes_[shape][axis];
    return at_foot;
  }

  /// Returns one shape's integral against the kernel, and sets that against its gradient where that is
  /// needed.
  template <class Value>
  FARFIELD_INLINE Value integrate_shape(const TriangleView& view, const Parts<Value>& parts, Doubles at_foot,
                                        const Triple& g, Value (&gradient)[3]) const {
    Value value = parts.single * at_foot;
    for (int edge = 0; edge < 3; ++edge)
      value = value + parts.of_primitive[edge] * g.dot(triple_of(outline_.outward[edge]));
    if (job_.integrals.power() == 1) return value;
    for (int axis = 0; axis < 3; ++axis)
      gradient[axis] = parts.single * g[axis] - parts.dipole * (at_foot * panel_.normal[axis]);
    for (int edge = 0; edge < 3; ++edge) {
      const double outward = g.dot(triple_of(outline_.outward[edge]));
      const Value upward = parts.of_kernel[edge] * (view.height * outward);
      const Value along_edge = parts.of_kernel[edge] * (at_foot + view.edges[edge].inside * outward) +
                               parts.of_way[edge] * g.dot(triple_of(outline_.tangent[edge]));
      for (int axis = 0; axis < 3; ++axis)
        gradient[axis] =
            gradient[axis] + upward * panel_.normal[axis] - along_edge * outline_.outward[edge][axis];
    }
    return value;
  }

  template <class Value>
  FARFIELD_INLINE void combine(const TriangleView& view, const WideVector& points, const Parts<Value>& parts,
                               double scale, const PairSetting& setting, NodeSums& sums) const {
    const bem::Integrals& integrals = job_.integrals;
    const double gain = 1 / (panel_.area * std::fabs(scale));
    for (int shape = 0; shape < shapes_; ++shape) {
      Value gradient[3] = {};
      const Value value = integrate_shape(view, parts, at_foot_of(points, shape), slopes_[shape], gradient);
      Wide values[8] = {};
      Value slope{};
      for (int axis = 0; axis < 3 && integrals.power() > 1; ++axis) {
        const Value own = gradient[axis] * (gain / scale);
        put_value(values + 2 + 2 * axis, own);
        slope = slope + own * (integrals.slope ? setting.test_normal[axis] : -setting.trial_normal[axis]);
      }
      put_value(values, integrals.power() > 1 && !integrals.has_gradient() ? slope : value * gain);
      for (int index = 0; index < integrals.values(); ++index) sums[index][shape] = values[index];
    }
  }

  /// A static kernel's scale is 1 or -1.
  void combine_for_solid(const TriangleView& view, const WideVector& points, double scale,
                         const PairSetting& setting, NodeSums& sums) const {
    const Parts<Doubles> parts = static_parts(view);
    const ElasticLayers layers(view, outline_, panel_.normal, parts.of_way, parts.of_primitive);
    const double gain = (job_.integrals.power() > 1 ? scale : 1) / panel_.area;
    for (int shape = 0; shape < shapes_; ++shape) {
      LinearDensity density{at_foot_of(points, shape), slopes_[shape], {}, {}};
      density.single = integrate_shape(view, parts, density.at_foot, density.slope, density.gradient);
      Wide values[9];
      layers.find(job_.integrals, setting, density, values);
      for (int index = 0; index < 9; ++index) sums[index][shape] = values[index] * gain;
    }
  }

  const bem::PairJob& job_;
  const Simplex& triangle_;
  bem::Panel panel_;
  Outline outline_;
  int shapes_;
  Triple slopes_[3];  ///< Of the element's shapes.
};

}  // namespace farfield::FARFIELD_BACKEND
