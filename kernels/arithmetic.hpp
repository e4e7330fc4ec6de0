// Small exact or bitwise operations, the same on every back end.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A number held as `high + low`, with `low` below the last bit of `high`.
struct DoubleDouble {
  double high = 0;
  double low = 0;
};

/// Knuth's sum without rounding.
FARFIELD_INLINE DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

FARFIELD_INLINE DoubleDouble operator+(DoubleDouble a, double b) {
  const DoubleDouble sum = exact_sum(a.high, b);
  return exact_sum(sum.high, sum.low + a.low);
}

/// `2^exponent`, for exponents from -1022 to 1023.
FARFIELD_INLINE double power_of_two(int exponent) {
  const std::int64_t bits = std::int64_t{exponent + 1023} << 52;
#ifdef __CUDACC__
  return __longlong_as_double(bits);
#else
  return __builtin_bit_cast(double, bits);
#endif
}

FARFIELD_INLINE double integer_power(double base, int exponent) {
  double result = 1;
  FARFIELD_UNROLL
  for (int i = 0; i < exponent; ++i) result *= base;
  return result;
}

FARFIELD_INLINE int count_bits(unsigned bits) {
#ifdef __CUDACC__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// The place of the lowest set bit; `bits` is not 0.
FARFIELD_INLINE int lowest_bit(unsigned bits) {
#ifdef __CUDACC__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// Scrambles the bits of `value` (SplitMix64's finaliser), to pick samples that no lattice lines up with.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value + 1) * 0x9E3779B97F4A7C15ULL;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31);
}

/// One index from the `sample`th of `samples` even parts of `count` indices.
constexpr int sample_index(int count, int sample, int samples) {
  const auto begin = static_cast<std::uint64_t>(count) * sample / samples;
  const auto end = static_cast<std::uint64_t>(count) * (sample + 1) / samples;
  return static_cast<int>(begin + scramble(sample) % (end - begin));
}

}  // namespace farfield::FARFIELD_BACKEND
