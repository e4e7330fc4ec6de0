// Device arithmetic: bit counts, reciprocal square roots and integer atomics.
// The atomics are plain reads and writes, since a thread is never interrupted inside one.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier)
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline float __fdividef(float a, float b) { return a * (1 / b); }
inline void __threadfence() {}
// NOLINTEND(bugprone-reserved-identifier)

// Off by up to the 2 ulp that CUDA allows, chosen by a hash of the argument so that results repeat.
inline float rsqrtf(float x) {
  const auto rounded = static_cast<float>(1 / std::sqrt(static_cast<double>(x)));
  if (!std::isnormal(rounded)) return rounded;
  const std::uint32_t hash = (std::bit_cast<std::uint32_t>(x) * 0x9E3779B97F4A7C15U) >> 32;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(rounded) + hash % 5 - 2);
}
inline float rsqrt(float x) { return rsqrtf(x); }
inline double rsqrt(double x) { return 1 / std::sqrt(x); }

inline int atomicAdd(int* address, int value) {
  // The device wraps around where signed addition would be undefined.
  const unsigned sum = static_cast<unsigned>(*address) + static_cast<unsigned>(value);
  return std::exchange(*address, static_cast<int>(sum));
}
inline unsigned atomicAdd(unsigned* address, unsigned value) {
  return std::exchange(*address, *address + value);
}
inline unsigned long long atomicAdd(unsigned long long* address, unsigned long long value) {
  return std::exchange(*address, *address + value);
}

inline int atomicMax(int* address, int value) { return std::exchange(*address, std::max(*address, value)); }
inline unsigned atomicMax(unsigned* address, unsigned value) {
  return std::exchange(*address, std::max(*address, value));
}

inline int atomicMin(int* address, int value) { return std::exchange(*address, std::min(*address, value)); }
inline unsigned atomicMin(unsigned* address, unsigned value) {
  return std::exchange(*address, std::min(*address, value));
}

inline int atomicOr(int* address, int value) { return std::exchange(*address, *address | value); }
inline unsigned atomicOr(unsigned* address, unsigned value) {
  return std::exchange(*address, *address | value);
}

inline int atomicExch(int* address, int value) { return std::exchange(*address, value); }
inline unsigned atomicExch(unsigned* address, unsigned value) { return std::exchange(*address, value); }

inline int atomicCAS(int* address, int expected, int value) {
  return std::exchange(*address, *address == expected ? value : *address);
}
inline unsigned long long atomicCAS(unsigned long long* address, unsigned long long expected,
                                    unsigned long long value) {
  return std::exchange(*address, *address == expected ? value : *address);
}
