// The potential of a unit mass that is spread as a cubic spline, out to twice the softening. wave.hpp says
// what a kernel gives.
#pragma once

#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

/// With `u = r / softening`, factor `n` is a polynomial over `r^(n + 1)`: in `u` up to 1, and from there in
/// `2 - u`, which stays 0 beyond 2.
struct SplinePieces {
  static constexpr int terms = 7;
  Polynomial<terms> inner{{0, 7.0 / 5, 0, -2.0 / 3, 0, 3.0 / 10, -1.0 / 10}};
  Polynomial<terms> outer{{1, 0, 0, 0, 0, -1.0 / 10, 1.0 / 30}};

  /// Each polynomial `F` leads to the next as `u F' - (2 n + 1) F`.
  static constexpr SplinePieces of_factor(int factor) {
    SplinePieces pieces;
    for (int n = 0; n < factor; ++n) {
      double* outer = pieces.outer.coefficients;
      for (int power = 0; power < terms; ++power) {
        pieces.inner.coefficients[power] *= power - (2 * n + 1);
        outer[power] = (power - (2 * n + 1)) * outer[power] -
                       (power + 1 < terms ? 2 * (power + 1) * outer[power + 1] : 0);
      }
    }
    return pieces;
  }
};

struct SplineKernel {
  static constexpr const char* name = "Spline";
  static constexpr bool complex = false;
  static constexpr bool scale_free = false;
  static constexpr double cost = 2;
  static constexpr int plain_from = 2;

  template <int N, class T>
  FARFIELD_INLINE static T factor(const Wave<RealIn<T>>& wave, T r, T inverse) {
    constexpr SplinePieces pieces = SplinePieces::of_factor(N);
    const T u = r * wave.over_softening;
    T value = u < 1 ? pieces.inner(u) : pieces.outer(u < 2 ? 2 - u : T{});
    FARFIELD_UNROLL
    for (int power = 0; power <= N; ++power) value *= inverse;
    return value;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
