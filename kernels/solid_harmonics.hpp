// Real regular solid harmonics, by recurrence, over a number type.
//
// The harmonic of degree n and order m is `P(z, r^2)` times the real part (m >= 0) or the imaginary part
// (m < 0) of `(x + i y)^|m|`, where P is the associated Legendre polynomial with leading coefficient 1.
// It has index `n^2 + n + m`, so that the harmonics up to any degree come first.
#pragma once

#include <vector>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

constexpr int harmonic_count(int degree) { return (degree + 1) * (degree + 1); }
constexpr int harmonic_index(int degree, int order) { return degree * degree + degree + order; }

/// Bit `axis` is set where the harmonic is odd along that axis.
constexpr int harmonic_parity(int degree, int order) {
  const int sine = order < 0 ? 1 : 0;
  const int turns = order < 0 ? -order : order;
  return ((turns + sine) & 1) | (sine << 1) | (((degree - turns) & 1) << 2);
}

/// At the index of (n, m), the `b` in `P[n + 1] = z P[n] - b r^2 P[n - 1]`.
template <class Real>
std::vector<Real> harmonic_recurrence(int degree) {
  std::vector<Real> table(harmonic_count(degree));
  for (int n = 0; n <= degree; ++n) {
    for (int m = 0; m < n; ++m)
      table[harmonic_index(n, m)] = static_cast<Real>((n * n - m * m) / (4.0 * n * n - 1));
  }
  return table;
}

/// In place of a function that multiplies a value by the radial factor of a degree and a pack.
struct Unscaled {
  template <class T>
  FARFIELD_INLINE T operator()(T value, int /*degree*/, int /*pack*/) const {
    return value;
  }
};

template <class Real>
struct SolidHarmonics {
  static constexpr bool scale_free = true;

  int degree;
  const Real* recurrence;

  /// Calls `add(row, index, sum)` with each harmonic's sum, times each row of `weights`, over `Count` packs
  /// of points. Several packs hide the latency of the recurrence, and share the cost of `add`.
  template <int Rows, int Count, class T, class Add, class Scale = Unscaled>
  FARFIELD_INLINE void moments(const T (&position)[3][Count], const T (&weights)[Rows][Count], Add add,
                               Scale scale = {}) const {
    const auto& [x, y, z] = position;
    T cosine[Count];
    T sine[Count];
    T radius2[Count];
    FARFIELD_UNROLL
    for (int i = 0; i < Count; ++i) {
      cosine[i] = Rows == 1 ? weights[0][i] : T{} + Real{1};
      sine[i] = T{};
      radius2[i] = x[i] * x[i] + y[i] * y[i] + z[i] * z[i];
    }
    for (int m = 0; m <= degree; ++m) {
      T lower[Count];
      T legendre[Count];
      FARFIELD_UNROLL
      for (int i = 0; i < Count; ++i) {
        lower[i] = T{};
        legendre[i] = T{} + Real{1};
      }
      for (int n = m; n <= degree; ++n) {
        const Real b = recurrence[harmonic_index(n, m)];
        T real_sum[Rows] = {};
        T imaginary_sum[Rows] = {};
        FARFIELD_UNROLL
        for (int i = 0; i < Count; ++i) {
          const T value = scale(legendre[i], n, i);
          FARFIELD_UNROLL
          for (int row = 0; row < Rows; ++row) {
            real_sum[row] += Rows == 1 ? value * cosine[i] : value * cosine[i] * weights[row][i];
            imaginary_sum[row] += Rows == 1 ? value * sine[i] : value * sine[i] * weights[row][i];
          }
          const T higher = z[i] * legendre[i] - b * radius2[i] * lower[i];
          lower[i] = legendre[i];
          legendre[i] = higher;
        }
        FARFIELD_UNROLL
        for (int row = 0; row < Rows; ++row) {
          add(row, harmonic_index(n, m), real_sum[row]);
          if (m > 0) add(row, harmonic_index(n, -m), imaginary_sum[row]);
        }
      }
      FARFIELD_UNROLL
      for (int i = 0; i < Count; ++i) turn(cosine[i], sine[i], x[i], y[i]);
    }
  }

  /// The values of several series, whose coefficients lie `stride` apart.
  template <int Rows, class T, class Scale = Unscaled>
  FARFIELD_INLINE void series(const Real* coefficients, int stride, T x, T y, T z, T (&values)[Rows],
                              Scale scale = {}) const {
    sum_series<Rows, 1>(coefficients, stride, x, y, z, values, scale);
  }

  /// Each series' value, and then its gradient.
  template <int Outputs, class T>
  FARFIELD_INLINE void series_and_gradient(const Real* coefficients, T x, T y, T z, T (&field)[Outputs],
                                           int stride = 0) const {
    sum_series<Outputs / 4, 3>(coefficients, stride, x, y, z, field, Unscaled{});
  }

 private:
  /// The three `Parts` are P, and its derivatives by z and by r^2.
  template <int Rows, int Parts, class T, class Scale>
  FARFIELD_INLINE void sum_series(const Real* coefficients, int stride, T x, T y, T z, T* field,
                                  Scale scale) const {
    constexpr int sums = Rows * Parts;
    const T one = T{} + Real{1};
    const T radius2 = x * x + y * y + z * z;
    T total[sums] = {};
    T across[Rows][2] = {};  // The derivatives by x and y through `(x + i y)^m`
    T cosine = one;
    T sine{};
    T cosine_slope{};  // `m (x + i y)^(m - 1)`
    T sine_slope{};
    for (int m = 0; m <= degree; ++m) {
      T lower[Parts] = {};
      T legendre[Parts] = {one};
      T real_sum[sums] = {};
      T imaginary_sum[sums] = {};
      // The constant term is the largest, so it is passed over here and added last.
      if (m == 0) {
        lower[0] = one;
        legendre[0] = z;
        if constexpr (Parts == 3) legendre[1] = one;
      }
      for (int n = m > 0 ? m : 1; n <= degree; ++n) {
        const Real b = recurrence[harmonic_index(n, m)];
        const T damping = b * radius2;
        FARFIELD_UNROLL
        for (int sum = 0; sum < sums; ++sum) {
          const Real* row = coefficients + sum / Parts * stride;
          real_sum[sum] += row[harmonic_index(n, m)] * scale(legendre[sum % Parts], n, 0);
          imaginary_sum[sum] += row[harmonic_index(n, -m)] * scale(legendre[sum % Parts], n, 0);
        }
        T higher[Parts];
        FARFIELD_UNROLL
        for (int part = 0; part < Parts; ++part) higher[part] = z * legendre[part] - damping * lower[part];
        if constexpr (Parts == 3) {
          higher[1] += legendre[0];
          higher[2] -= b * lower[0];
        }
        FARFIELD_UNROLL
        for (int part = 0; part < Parts; ++part) {
          lower[part] = legendre[part];
          legendre[part] = higher[part];
        }
      }
      FARFIELD_UNROLL
      for (int sum = 0; sum < sums; ++sum) total[sum] += real_sum[sum] * cosine + imaginary_sum[sum] * sine;
      FARFIELD_UNROLL
      for (int row = 0; row < Rows && Parts == 3; ++row) {
        across[row][0] += real_sum[Parts * row] * cosine_slope + imaginary_sum[Parts * row] * sine_slope;
        across[row][1] += imaginary_sum[Parts * row] * cosine_slope - real_sum[Parts * row] * sine_slope;
      }
      cosine_slope = static_cast<Real>(m + 1) * cosine;
      sine_slope = static_cast<Real>(m + 1) * sine;
      turn(cosine, sine, x, y);
    }
    FARFIELD_UNROLL
    for (int row = 0; row < Rows; ++row, field += Parts == 3 ? 4 : 1) {
      field[0] = total[Parts * row] + coefficients[row * stride] * scale(one, 0, 0);
      if constexpr (Parts == 3) {
        const T radial = total[3 * row + 2] + total[3 * row + 2];
        field[1] = across[row][0] + radial * x;
        field[2] = across[row][1] + radial * y;
        field[3] = total[3 * row + 1] + radial * z;
      }
    }
  }

  template <class T>
  FARFIELD_INLINE static void turn(T& cosine, T& sine, T x, T y) {
    const T turned = cosine * x - sine * y;
    sine = cosine * y + sine * x;
    cosine = turned;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
