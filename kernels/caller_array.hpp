// An array of the caller's, in either precision, where the device can reach it.
#pragma once

#include <cstdint>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

/// How many steps ahead a gather asks for its elements: about a memory latency.
inline constexpr int prefetch_distance = 24;

struct InputArray {
  const void* data = nullptr;
  bool single = false;

  FARFIELD_INLINE double operator[](std::int64_t index) const {
    return single ? static_cast<const float*>(data)[index] : static_cast<const double*>(data)[index];
  }

  [[nodiscard]] InputArray from(std::int64_t index) const {
    return {data != nullptr ? static_cast<const char*>(data) + index * (single ? 4 : 8) : nullptr, single};
  }

  /// Starts to fetch an element and the two after it. A GPU hides the wait with other threads.
  FARFIELD_INLINE void prefetch([[maybe_unused]] std::int64_t index) const {
#ifndef FARFIELD_ON_CUDA
    const std::int64_t size = single ? sizeof(float) : sizeof(double);
    __builtin_prefetch(static_cast<const char*>(data) + index * size);
    __builtin_prefetch(static_cast<const char*>(data) + (index + 2) * size);
#endif
  }
};

struct OutputArray {
  void* data = nullptr;
  bool single = false;

  FARFIELD_INLINE void set(std::int64_t index, double value) const {
    if (single) {
      static_cast<float*>(data)[index] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[index] = value;
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
