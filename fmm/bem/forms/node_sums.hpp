// The innermost loop of every pair integral: a kernel's values, added over a few nodes. The factors of
// `1 / (4 pi)` and the like are left to blocks.hpp.
#pragma once

#include "fmm/bem/forms/pair_job.hpp"
#include "kernels/backend.hpp"
#include "kernels/elastic_terms.hpp"
#include "kernels/helmholtz.hpp"
#include "kernels/laplace.hpp"
#include "kernels/pair_terms.hpp"

namespace farfield::FARFIELD_BACKEND {

// A CPU thread works on a pack of pairs or of nodes, and a GPU thread on one.
#ifdef FARFIELD_ON_CUDA
using Wide = double;
FARFIELD_INLINE double lane_of(Wide wide, int /*lane*/) { return wide; }
FARFIELD_INLINE void set_lane(Wide& wide, int /*lane*/, double value) { wide = value; }
FARFIELD_INLINE Wide quick_inverse_root(Wide square) { return 1 / square_root(square); }
#else
using Wide = Pack<double>;
FARFIELD_INLINE double lane_of(const Wide& wide, int lane) { return wide[lane]; }
FARFIELD_INLINE void set_lane(Wide& wide, int lane, double value) { wide[lane] = value; }
/// For squares that a float can hold, as those between the nodes of two triangles are.
FARFIELD_INLINE Wide quick_inverse_root(Wide square) {
  using Root = InverseSqrt<Accuracy::full>;
  return Root::refine(square, Root::start(square)) * (1 / Root::excess);
}
#endif
inline constexpr int wide_lanes = sizeof(Wide) / 8;

inline constexpr double least_quick_square = 1e-37;

using WideVector = Wide[3];

FARFIELD_INLINE Wide wide_dot(const WideVector& a, const WideVector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// What a kernel needs besides the separation.
struct PairSetting {
  WideVector test_normal;
  WideVector trial_normal;
  Wave<double> wave;
  double least_square;  ///< Nodes that are no farther apart coincide, and add nothing.
};

struct Nodes {
  static constexpr int room = Device::runs_behind ? 8 : 16;

  WideVector position[room];
  Wide weights[room][3];  ///< Times each shape.
  int count;
  int shapes;
};

/// For each of the kernel's values and each shape.
using NodeSums = Wide[9][3];

FARFIELD_INLINE void put_value(Wide* values, Wide value) { values[0] = value; }
FARFIELD_INLINE void put_value(Wide* values, Complex<Wide> value) {
  values[0] = value.real;
  values[1] = value.imaginary;
}

template <class Kernel, bool Slope, bool Dipole>
struct ScalarValues {
  static constexpr int count = Kernel::complex ? 2 : 1;

  FARFIELD_INLINE static void at(const bem::Integrals& /*integrals*/, const PairSetting& setting,
                                 const WideVector& d, Wide square, Wide inverse, Wide* values) {
    using Own = Factors<Kernel, int{Slope} + int{Dipole}, Wide>;
    const Own factors = Own::template at<Accuracy::full>(setting.wave, square, inverse);
    if constexpr (Slope && Dipole) {
      const Wide lean =
          wide_dot(d, setting.test_normal) * wide_dot(d, setting.trial_normal) * inverse * inverse;
      put_value(values, -(factors.f[2] * lean +
                          factors.f[1] * (inverse * wide_dot(setting.test_normal, setting.trial_normal))));
    } else if constexpr (Slope || Dipole) {
      put_value(values, factors.f[1] *
                            (Slope ? wide_dot(d, setting.test_normal) : -wide_dot(d, setting.trial_normal)));
    } else {
      put_value(values, factors.f[0]);
    }
  }
};

/// Helmholtz's kernel and its gradient.
struct WaveAndGradient {
  static constexpr int count = 8;

  FARFIELD_INLINE static void at(const bem::Integrals& /*integrals*/, const PairSetting& setting,
                                 const WideVector& d, Wide square, Wide inverse, Wide* values) {
    const auto factors = Factors<HelmholtzKernel, 1, Wide>::at<Accuracy::full>(setting.wave, square, inverse);
    put_value(values, factors.f[0]);
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) put_value(values + 2 + 2 * axis, factors.f[1] * d[axis]);
  }
};

/// A matrix, row by row.
template <bool Slope, bool Dipole>
struct ElasticValues {
  static constexpr int count = 9;

  FARFIELD_INLINE static void at(const bem::Integrals& integrals, const PairSetting& setting,
                                 const WideVector& d, Wide /*square*/, Wide inverse, Wide* values) {
    const WideVector direction = {d[0] * inverse, d[1] * inverse, d[2] * inverse};
    FARFIELD_UNROLL
    for (int column = 0; column < 3; ++column) {
      ElasticField<Wide> field{};
      if constexpr (Dipole) {
        Wide tensor[3][3] = {};
        FARFIELD_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          tensor[axis][column] = tensor[column][axis] = setting.trial_normal[axis];
        tensor[column][column] *= 2;
        add_stresslet<Slope>(field, integrals.softness, direction, inverse, tensor);
      } else {
        WideVector force = {};
        force[column] += 1;
        add_force<Slope>(field, integrals.softness, direction, inverse, force);
      }
      FARFIELD_UNROLL
      for (int row = 0; row < 3; ++row)
        values[3 * row + column] =
            Slope ? slope_of(integrals, field, setting.test_normal, row) : field.displacement[row];
    }
  }

  FARFIELD_INLINE static Wide slope_of(const bem::Integrals& integrals, const ElasticField<Wide>& field,
                                       const WideVector& normal, int row) {
    const WideVector across = {field.gradient[0][row], field.gradient[1][row], field.gradient[2][row]};
    const Wide rest = wide_dot(across, normal) - field.squeeze * normal[row] * (2 - 2 * integrals.softness);
    return wide_dot(field.gradient[row], normal) + rest * (integrals.traction ? 1.0 : 0.0);
  }
};

/// The separations are `scale (point - node)`.
struct NodeLoop {
  const bem::Integrals& integrals;
  const PairSetting& setting;
  const Nodes& nodes;
  const WideVector& point;
  double scale;
  NodeSums& sums;

  FARFIELD_INLINE void run() const {
    const bool slope = integrals.slope && !integrals.by_parts();
    const bool dipole = integrals.dipole && !integrals.by_parts();
    if (integrals.has_gradient()) return run_for<WaveAndGradient>();
    if (slope) return dipole ? run_in_family<true, true>() : run_in_family<true, false>();
    dipole ? run_in_family<false, true>() : run_in_family<false, false>();
  }

  template <class Values, int Shapes>
  FARFIELD_INLINE void run_with() const {
    Wide totals[Values::count][Shapes] = {};
    for (int node = 0; node < nodes.count; ++node) {
      const WideVector& own = nodes.position[node];
      const WideVector d = {(point[0] - own[0]) * scale, (point[1] - own[1]) * scale,
                            (point[2] - own[2]) * scale};
      const Wide square = wide_dot(d, d);
      Wide values[Values::count];
      const Wide inverse = integrals.at_points ? 1 / square_root(square) : quick_inverse_root(square);
      Values::at(integrals, setting, d, square, square > setting.least_square ? inverse : Wide{}, values);
      FARFIELD_UNROLL
      for (int value = 0; value < Values::count; ++value) {
        FARFIELD_UNROLL
        for (int shape = 0; shape < Shapes; ++shape)
          totals[value][shape] += values[value] * nodes.weights[node][shape];
      }
    }
    FARFIELD_UNROLL
    for (int value = 0; value < Values::count; ++value) {
      FARFIELD_UNROLL
      for (int shape = 0; shape < Shapes; ++shape) sums[value][shape] = totals[value][shape];
    }
  }

 private:
  template <bool Slope, bool Dipole>
  FARFIELD_INLINE void run_in_family() const {
    if (integrals.family == bem::Family::elastic) return run_for<ElasticValues<Slope, Dipole>>();
    if (integrals.has_waves()) return run_for<ScalarValues<HelmholtzKernel, Slope, Dipole>>();
    run_for<ScalarValues<LaplaceKernel, Slope, Dipole>>();
  }

  template <class Values>
  FARFIELD_INLINE void run_for() const {
    // A third of a cheap kernel's time would go to the shapes that it does not have.
    if constexpr (Values::count == 1 && !Device::runs_behind) {
      if (nodes.shapes == 1) return run_with<Values, 1>();
    }
    run_with<Values, 3>();
  }
};

/// Compiled once, however many callers it has.
__attribute__((noinline)) FARFIELD_DEVICE inline void sum_over_nodes(const NodeLoop& loop) { loop.run(); }

}  // namespace farfield::FARFIELD_BACKEND
