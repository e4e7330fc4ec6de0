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
inline std::vector<double> harmonic_recurrence(int degree) {
  std::vector<double> table(harmonic_count(degree));
  for (int n = 0; n <= degree; ++n) {
    for (int m = 0; m < n; ++m) table[harmonic_index(n, m)] = (n * n - m * m) / (4.0 * n * n - 1);
  }
  return table;
}

template <class Real>
struct SolidHarmonics {
  int degree;
  const Real* recurrence;

  /// Calls `add(index, sum)` with each harmonic's sum, times `weight`, over `Count` packs of points.
  /// Several packs hide the latency of the recurrence, and share the cost of `add`.
  template <int Count, class T, class Add>
  FARFIELD_INLINE void moments(const T (&position)[3][Count], const T (&weight)[Count], Add add) const {
    const auto& [x, y, z] = position;
    T cosine[Count];
    T sine[Count];
    T radius2[Count];
    FARFIELD_UNROLL
    for (int i = 0; i < Count; ++i) {
      cosine[i] = weight[i];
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
        T real_sum{};
        T imaginary_sum{};
        FARFIELD_UNROLL
        for (int i = 0; i < Count; ++i) {
          real_sum += legendre[i] * cosine[i];
          imaginary_sum += legendre[i] * sine[i];
          const T higher = z[i] * legendre[i] - b * radius2[i] * lower[i];
          lower[i] = legendre[i];
          legendre[i] = higher;
        }
        add(harmonic_index(n, m), real_sum);
        if (m > 0) add(harmonic_index(n, -m), imaginary_sum);
      }
      FARFIELD_UNROLL
      for (int i = 0; i < Count; ++i) turn(cosine[i], sine[i], x[i], y[i]);
    }
  }

  /// Sets `field` to the series' value, and with `Outputs` = 4 to its gradient after that.
  template <int Outputs, class T>
  FARFIELD_INLINE void series(const Real* coefficients, T x, T y, T z, T (&field)[Outputs]) const {
    constexpr int parts = Outputs == 1 ? 1 : 3;  // P, and its derivatives by z and by r^2
    const T radius2 = x * x + y * y + z * z;
    T total[parts] = {};
    T across[2] = {};  // The derivatives by x and y through `(x + i y)^m`
    T cosine = T{} + Real{1};
    T sine{};
    T cosine_slope{};  // `m (x + i y)^(m - 1)`
    T sine_slope{};
    for (int m = 0; m <= degree; ++m) {
      T lower[parts] = {};
      T legendre[parts] = {T{} + Real{1}};
      // The constant term is the largest, so it is taken out here and added last.
      T real_sum[parts] = {T{} - (m == 0 ? coefficients[0] : Real{0})};
      T imaginary_sum[parts] = {};
      for (int n = m; n <= degree; ++n) {
        const Real b = recurrence[harmonic_index(n, m)];
        const T damping = b * radius2;
        T higher[parts];
        FARFIELD_UNROLL
        for (int part = 0; part < parts; ++part) {
          real_sum[part] += coefficients[harmonic_index(n, m)] * legendre[part];
          imaginary_sum[part] += coefficients[harmonic_index(n, -m)] * legendre[part];
          higher[part] = z * legendre[part] - damping * lower[part];
        }
        if constexpr (parts == 3) {
          higher[1] += legendre[0];
          higher[2] -= b * lower[0];
        }
        FARFIELD_UNROLL
        for (int part = 0; part < parts; ++part) {
          lower[part] = legendre[part];
          legendre[part] = higher[part];
        }
      }
      FARFIELD_UNROLL
      for (int part = 0; part < parts; ++part) {
        total[part] += real_sum[part] * cosine + imaginary_sum[part] * sine;
      }
      across[0] += real_sum[0] * cosine_slope + imaginary_sum[0] * sine_slope;
      across[1] += imaginary_sum[0] * cosine_slope - real_sum[0] * sine_slope;
      cosine_slope = static_cast<Real>(m + 1) * cosine;
      sine_slope = static_cast<Real>(m + 1) * sine;
      turn(cosine, sine, x, y);
    }
    field[0] = total[0] + coefficients[0];
    if constexpr (parts == 3) {
      const T radial = total[2] + total[2];
      field[1] = across[0] + radial * x;
      field[2] = across[1] + radial * y;
      field[3] = total[1] + radial * z;
    }
  }

 private:
  template <class T>
  FARFIELD_INLINE static void turn(T& cosine, T& sine, T x, T y) {
    const T turned = cosine * x - sine * y;
    sine = cosine * y + sine * x;
    cosine = turned;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
