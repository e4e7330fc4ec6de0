// Regular solutions of the Helmholtz equation: the solid harmonics, each times a radial factor.
//
// The factor of degree `n` is the spherical Bessel function `j_n(k r)` over its leading term. It depends on
// `k^2 r^2` alone and is 1 at 0, so nothing breaks down as `k` falls. Where `k^2` is complex, its real and
// imaginary parts make two families of functions, and everything built on them stays real.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/complex.hpp"
#include "kernels/solid_harmonics.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A GPU thread keeps a factor for each degree, in under a kilobyte.
inline constexpr int max_wave_degree = 100;

/// The factors come down by recurrence from a degree so high that its Taylor series does not cancel.
struct RadialPlan {
  Complex<double> square = {};  ///< Of the wavenumber, in the units of a box [-1, 1]^3.
  int start = 0;
  int terms = 0;

  RadialPlan() = default;
  RadialPlan(int degree, Complex<double> k_squared, double rounding) : square(k_squared) {
    const double largest = 3 * std::hypot(square.real, square.imaginary);
    start = std::max(degree, static_cast<int>(largest / 4));
    double term = 1;
    while (term > rounding) {
      ++terms;
      term *= largest / (2 * terms * (2 * start + 2 * terms + 1));
    }
  }

  [[nodiscard]] constexpr int families() const { return square.imaginary != 0 ? 2 : 1; }

  /// The ratios of the Taylor terms of degrees `start` and `start + 1` in turn, then the recurrence's
  /// factors.
  template <class Real>
  [[nodiscard]] std::vector<Real> table() const {
    std::vector<Real> values;
    for (int j = 1; j <= terms; ++j) {
      for (const int n : {start, start + 1})
        values.push_back(static_cast<Real>(0.5 / (j * (2.0 * (n + j) + 1))));
    }
    for (int n = 0; n <= start; ++n) values.push_back(static_cast<Real>(1 / ((2.0 * n + 1) * (2 * n + 3))));
    return values;
  }
};

/// It has the interface of `SolidHarmonics`. The second family's indices follow the first's.
template <class Real>
struct WaveHarmonics {
  static constexpr bool scale_free = false;

  SolidHarmonics<Real> solid;
  RadialPlan plan;
  const Real* table;

  template <int Rows, int Count, class T, class Add>
  FARFIELD_INLINE void moments(const T (&position)[3][Count], const T (&weights)[Rows][Count],
                               Add add) const {
    for (int family = 0; family < plan.families(); ++family) {
      T factors[Count][max_wave_degree + 1];
      FARFIELD_UNROLL
      for (int i = 0; i < Count; ++i)
        find_factors(position[0][i], position[1][i], position[2][i], family, factors[i]);
      const int first = family * harmonic_count(solid.degree);
      solid.moments(
          position, weights, [&](int row, int index, T sum) { add(row, first + index, sum); },
          [&](T value, int n, int i) { return value * factors[i][n]; });
    }
  }

  template <int Rows, class T>
  FARFIELD_INLINE void series(const Real* coefficients, int stride, T x, T y, T z, T (&values)[Rows]) const {
    for (int family = 0; family < plan.families(); ++family) {
      T factors[max_wave_degree + 1];
      find_factors(x, y, z, family, factors);
      T part[Rows];
      solid.series(coefficients + family * harmonic_count(solid.degree), stride, x, y, z, part,
                   [&](T value, int n, int /*pack*/) { return value * factors[n]; });
      FARFIELD_UNROLL
      for (int row = 0; row < Rows; ++row) values[row] = family == 0 ? part[row] : values[row] + part[row];
    }
  }

 private:
  template <class T>
  FARFIELD_INLINE void find_factors(T x, T y, T z, int family, T* factors) const {
    const T radius2 = x * x + y * y + z * z;
    const T one = T{} + Real{1};
    const T real = radius2 * static_cast<Real>(plan.square.real);
    if (plan.families() == 1) return descend(real, one, [&](int n, T factor) { factors[n] = factor; });
    descend(Complex<T>{real, radius2 * static_cast<Real>(plan.square.imaginary)}, Complex<T>{one, T{}},
            [&](int n, Complex<T> factor) { factors[n] = family == 0 ? factor.real : factor.imaginary; });
  }

  template <class Value, class Keep>
  FARFIELD_INLINE void descend(Value argument, Value one, Keep keep) const {
    Value factor = one;
    Value above = one;
    for (int j = plan.terms - 1; j >= 0; --j) {
      factor = one - argument * table[2 * j] * factor;
      above = one - argument * table[2 * j + 1] * above;
    }
    for (int n = plan.start; n >= 0; --n) {
      if (n <= solid.degree) keep(n, factor);
      const Value below = factor - argument * table[2 * plan.terms + n] * above;
      above = factor;
      factor = below;
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
