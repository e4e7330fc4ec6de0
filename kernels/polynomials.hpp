// The functions in which a kernel without waves is expanded: solid harmonics, and for a softened kernel,
// which is not harmonic, all other polynomials up to a lower degree.
//
// Those others are `r^(2 j)` times the harmonics, in a family for each `j`. Together they are closed under
// moving, scaling and differentiating, so that one basis serves every level of a tree.
#pragma once

#include "kernels/solid_harmonics.hpp"

namespace farfield::FARFIELD_BACKEND {

constexpr int polynomial_count(int degree, int full_degree) {
  return harmonic_count(degree) + (full_degree - 1) * full_degree * (full_degree + 1) / 6;
}

/// It has the interface of `SolidHarmonics`. Each family's indices follow those of the one before.
template <class Real>
struct Polynomials {
  static constexpr bool scale_free = true;

  SolidHarmonics<Real> solid;
  int full_degree = 0;  ///< No higher than the harmonics'.

  /// Spends the `weights`.
  template <int Rows, int Count, class T, class Add>
  FARFIELD_INLINE void moments(const T (&position)[3][Count], T (&weights)[Rows][Count], Add add) const {
    int first = 0;
    for (int family = 0; 2 * family <= full_degree; ++family) {
      const SolidHarmonics<Real> own = of_family(family);
      own.moments(position, weights, [&](int row, int index, T sum) { add(row, first + index, sum); });
      first += harmonic_count(own.degree);
      FARFIELD_UNROLL
      for (int i = 0; i < Count; ++i) {
        const T radius2 = position[0][i] * position[0][i] + position[1][i] * position[1][i] +
                          position[2][i] * position[2][i];
        FARFIELD_UNROLL
        for (int row = 0; row < Rows; ++row) weights[row][i] *= radius2;
      }
    }
  }

  /// `values` start as zeros, here and below.
  template <int Rows, class T>
  FARFIELD_INLINE void series(const Real* coefficients, int stride, T x, T y, T z, T (&values)[Rows]) const {
    from_last_family(coefficients, [&](const SolidHarmonics<Real>& own, const Real* its_coefficients) {
      T part[Rows];
      own.series(its_coefficients, stride, x, y, z, part);
      FARFIELD_UNROLL
      for (int row = 0; row < Rows; ++row) values[row] = values[row] * (x * x + y * y + z * z) + part[row];
    });
  }

  template <int Outputs, class T>
  FARFIELD_INLINE void series_and_gradient(const Real* coefficients, T x, T y, T z, T (&field)[Outputs],
                                           int stride) const {
    from_last_family(coefficients, [&](const SolidHarmonics<Real>& own, const Real* its_coefficients) {
      T part[Outputs];
      own.series_and_gradient(its_coefficients, x, y, z, part, stride);
      FARFIELD_UNROLL
      for (int first = 0; first < Outputs; first += 4) {
        const T twice = field[first] + field[first];
        const T radial[] = {T{}, twice * x, twice * y, twice * z};
        FARFIELD_UNROLL
        for (int row = 0; row < 4; ++row)
          field[first + row] = field[first + row] * (x * x + y * y + z * z) + radial[row] + part[first + row];
      }
    });
  }

 private:
  [[nodiscard]] FARFIELD_INLINE SolidHarmonics<Real> of_family(int family) const {
    return {family == 0 ? solid.degree : full_degree - 2 * family, solid.recurrence};
  }

  template <class Use>
  FARFIELD_INLINE void from_last_family(const Real* coefficients, Use use) const {
    coefficients += polynomial_count(solid.degree, full_degree);
    for (int family = full_degree / 2; family >= 0; --family) {
      coefficients -= harmonic_count(of_family(family).degree);
      use(of_family(family), coefficients);
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
