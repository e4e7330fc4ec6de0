// The Laplace kernel, written once over a number type: a float, a double or a SIMD pack of either.
//
// The engine sums `q / r`, and applies `factor` as it hands the results back.
#pragma once

#include <numbers>

#include "kernels/portability.hpp"
#include "kernels/solid_harmonics.hpp"

namespace farfield::FARFIELD_BACKEND {

struct LaplaceKernel {
  static constexpr double factor = 0.25 * std::numbers::inv_pi;

  /// One source's potential, then its gradient if asked for.
  template <bool Gradient>
  struct Pair {
    static constexpr int outputs = Gradient ? 4 : 1;

    /// An output varies as length to the minus this power.
    static constexpr int length_power(int output) { return output == 0 ? 1 : 2; }

    /// It holds this power of `inverse_distance`.
    static constexpr int inverse_power(int output) { return output == 0 ? 1 : 3; }

    /// `dx`, `dy`, `dz` lead from the source to the target. An `inverse_distance` of 0 adds nothing.
    template <class T>
    FARFIELD_INLINE static void add(T* sum, T dx, T dy, T dz, T inverse_distance, T charge) {
      sum[0] += charge * inverse_distance;
      if constexpr (Gradient) {
        const T slope = charge * (inverse_distance * inverse_distance * inverse_distance);
        sum[1] -= slope * dx;
        sum[2] -= slope * dy;
        sum[3] -= slope * dz;
      }
    }
  };

  /// What the field's size would be without cancellation: the sums of `|q G|^2` and of `|G|`, for the
  /// potential and then for the gradient.
  struct Magnitudes {
    static constexpr int outputs = 4;

    static constexpr int length_power(int output) { return (output % 2 == 0 ? 2 : 1) * (output / 2 + 1); }
    static constexpr int inverse_power(int output) { return length_power(output); }

    template <class T>
    FARFIELD_INLINE static void add(T* sum, T /*dx*/, T /*dy*/, T /*dz*/, T inverse_distance, T charge) {
      const T potential = charge * inverse_distance;
      const T slope = potential * inverse_distance;
      sum[0] += potential * potential;
      sum[1] += inverse_distance;
      sum[2] += slope * slope;
      sum[3] += inverse_distance * inverse_distance;
    }
  };

  template <class Real>
  using Basis = SolidHarmonics<Real>;
};

}  // namespace farfield::FARFIELD_BACKEND
