// Elementary functions over a number type, each a polynomial no longer than its grade needs.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "kernels/accuracy.hpp"
#include "kernels/complex.hpp"

namespace farfield::FARFIELD_BACKEND {

/// What is in each lane of a pack, and the pack's bits as integers. A number is a pack of one.
template <class T>
struct Lanes {
  using Real = std::remove_cvref_t<decltype(T{}[0])>;
  using Bits [[gnu::vector_size(sizeof(T))]] = typename Lanes<Real>::Bits;
};
template <>
struct Lanes<float> {
  using Real = float;
  using Bits = std::uint32_t;
};
template <>
struct Lanes<double> {
  using Real = double;
  using Bits = std::uint64_t;
};

template <class T>
using RealIn = typename Lanes<T>::Real;

template <class T>
FARFIELD_INLINE T square_root(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::sqrt(x);
  } else {
    for (unsigned lane = 0; lane < sizeof(T) / sizeof(x[0]); ++lane) x[lane] = std::sqrt(x[lane]);
    return x;
  }
}

template <int Terms>
struct Polynomial {
  double coefficients[Terms] = {};

  /// Nearly the best of its length from `low` to `high`: a Taylor series, whose surplus terms are cancelled
  /// with Chebyshev polynomials. `next(n)` is the ratio of coefficient `n + 1` to coefficient `n`.
  template <class Next>
  static constexpr Polynomial fitted(double first, Next next, double low, double high) {
    constexpr int length = Terms + 6;
    double series[length] = {first};
    double chebyshev[length][length] = {{1}};
    for (int n = 1; n < length; ++n) {
      series[n] = series[n - 1] * next(n - 1);
      const double gain = (n == 1 ? 1 : 2) / (high - low);
      for (int j = 0; j <= n; ++j) {
        const double raised = j > 0 ? 2 * chebyshev[n - 1][j - 1] : 0;
        chebyshev[n][j] =
            gain * (raised - (high + low) * chebyshev[n - 1][j]) - (n > 1 ? chebyshev[n - 2][j] : 0);
      }
    }
    for (int n = length - 1; n >= Terms; --n) {
      const double share = series[n] / chebyshev[n][n];
      for (int j = 0; j <= n; ++j) series[j] -= share * chebyshev[n][j];
    }
    Polynomial result;
    for (int j = 0; j < Terms; ++j) result.coefficients[j] = series[j];
    return result;
  }

  template <class T>
  FARFIELD_INLINE T operator()(T x) const {
    T sum = x * static_cast<RealIn<T>>(coefficients[Terms - 1]);
    FARFIELD_UNROLL
    for (int j = Terms - 2; j > 0; --j) sum = (sum + static_cast<RealIn<T>>(coefficients[j])) * x;
    return sum + static_cast<RealIn<T>>(coefficients[0]);
  }
};

/// A number as a whole one and a rest of at most a half. It is below `2^22`, or in double precision `2^51`.
template <class T>
struct Rounded {
  using Bits = typename Lanes<T>::Bits;
  static constexpr int width = 8 * sizeof(RealIn<T>);
  static constexpr int fraction_bits = width == 32 ? 23 : 52;

  Bits whole;  ///< Right in its lowest bits only.
  T rest;

  FARFIELD_INLINE explicit Rounded(T x) {
    constexpr auto lifter = static_cast<RealIn<T>>(std::uint64_t{3} << (fraction_bits - 1));
    const T lifted = x + lifter;
    whole = __builtin_bit_cast(Bits, lifted);
    rest = x - (lifted - lifter);
  }
};

/// The terms for `rough`, `single`, `extended` and the higher grades.
constexpr int terms_for(Accuracy grade, int rough, int single, int extended, int full) {
  return grade == Accuracy::rough      ? rough
         : grade == Accuracy::single   ? single
         : grade == Accuracy::extended ? extended
                                       : full;
}

// Each of these gives the ratio of one Taylor coefficient to the one before it.

template <int First>
struct TrigonometricRatio {
  constexpr double operator()(int n) const {
    return -std::numbers::pi * std::numbers::pi / ((2 * n + First + 1) * (2 * n + First + 2));
  }
};

struct HalvingRatio {
  constexpr double operator()(int n) const { return std::numbers::ln2 / (n + 1); }
};

/// Of `atanh(u) / u` or, with a `Sign` of -1, `atan(u) / u`, as a series in `u^2`.
template <int Sign>
struct ArcRatio {
  constexpr double operator()(int n) const { return Sign * (2 * n + 1.0) / (2 * n + 3); }
};

/// `amplitude * exp(i pi half_turns)`.
template <Accuracy Grade, class T>
FARFIELD_INLINE Complex<T> turned(T amplitude, T half_turns) {
  constexpr auto cosine =
      Polynomial<terms_for(Grade, 4, 5, 6, 8)>::fitted(1, TrigonometricRatio<0>{}, 0, 0.25);
  constexpr auto sine =
      Polynomial<terms_for(Grade, 3, 5, 6, 8)>::fitted(std::numbers::pi, TrigonometricRatio<1>{}, 0, 0.25);
  const Rounded<T> angle(half_turns);
  const T size = __builtin_bit_cast(
      T, __builtin_bit_cast(typename Lanes<T>::Bits, amplitude) ^ angle.whole << (Rounded<T>::width - 1));
  const T square = angle.rest * angle.rest;
  return {size * cosine(square), size * angle.rest * sine(square)};
}

/// `2^x`, where that is a normal number.
template <Accuracy Grade, class T>
FARFIELD_INLINE T two_to_the(T x) {
  constexpr auto power = Polynomial<terms_for(Grade, 4, 7, 8, 12)>::fitted(1, HalvingRatio{}, -0.5, 0.5);
  const Rounded<T> exponent(x);
  return __builtin_bit_cast(T, __builtin_bit_cast(typename Lanes<T>::Bits, power(exponent.rest)) +
                                   (exponent.whole << Rounded<T>::fraction_bits));
}

template <class T>
FARFIELD_INLINE T absolute(T x) {
  return x < 0 ? -x : x;
}

/// Of a positive normal number, in double precision.
template <class T>
FARFIELD_INLINE T logarithm(T x) {
  using Bits = typename Lanes<T>::Bits;
  constexpr auto series = Polynomial<8>::fitted(2, ArcRatio<1>{}, 0, 0.0295);
  constexpr auto least = __builtin_bit_cast(std::uint64_t, std::numbers::sqrt2 / 2);
  constexpr auto one = __builtin_bit_cast(std::uint64_t, 1.0);
  const Bits biased = (__builtin_bit_cast(Bits, x) + (one - least)) >> 52;
  const T mantissa = __builtin_bit_cast(T, __builtin_bit_cast(Bits, x) - (biased << 52) + one);
  const T exponent =
      __builtin_bit_cast(T, biased | __builtin_bit_cast(std::uint64_t, 0x1p52)) - (0x1p52 + 1023);
  const T u = (mantissa - 1) / (mantissa + 1);
  return exponent * std::numbers::ln2 + u * series(u * u);
}

/// `atan2(y, x)` for a `y` that is not negative, in double precision.
template <class T>
FARFIELD_INLINE T upper_angle(T y, T x) {
  constexpr double eighth_slope = std::numbers::sqrt2 - 1;
  constexpr auto series = Polynomial<12>::fitted(1, ArcRatio<-1>{}, 0, eighth_slope * eighth_slope);
  const T run = absolute(x);
  const T low = y < run ? y : run;
  const T high = y < run ? run : y;
  const auto steep = low > eighth_slope * high;
  const T u = (steep ? low - high : low) / ((steep ? low + high : high) + 1e-300);
  const T octant = u * series(u * u) + (steep ? std::numbers::pi / 4 - T{} : T{});
  const T quadrant = y > run ? std::numbers::pi / 2 - octant : octant;
  return x < 0 ? std::numbers::pi - quadrant : quadrant;
}

}  // namespace farfield::FARFIELD_BACKEND
