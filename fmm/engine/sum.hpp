// A sum as the engine holds it: in the stored points' order, and in units where everything is near 1.
#pragma once

#include "kernels/backend.hpp"
#include "tree/sorted_points.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Sum {
  SortedPoints sources;
  SortedPoints targets;
  bool separate = false;
  int length_exponent = 0;  ///< The unit of length is this power of two: the first above the points' extent.
  Frame whole;              ///< In that unit, about an origin whose subtraction is exact.
  const double* charges = nullptr;  ///< Likewise in the first power of two above the largest.
  double* field = nullptr;          ///< Output `k` starts at `k * targets.count`.

  /// The unit of length in the units of `frame`.
  [[nodiscard]] FARFIELD_INLINE double gain(const Frame& frame) const { return frame.scale / whole.scale; }
};

/// Sets the sum's unit of length and its frame.
inline void measure_in(const Bounds& bounds, Sum& sum) {
  std::frexp(bounds.extent(), &sum.length_exponent);
  sum.whole.scale = std::ldexp(1.0, -sum.length_exponent);
  for (int axis = 0; axis < 3; ++axis) {
    // Numbers within a factor of two of each other subtract exactly. Any others are within two extents of 0.
    const double low = bounds.low[axis];
    const double high = bounds.high[axis];
    sum.whole.origin[axis] = {(low > 0 && high <= 2 * low) || (high < 0 && low >= 2 * high) ? low : 0.0};
  }
}

/// Multiplies by a power of two that may lie outside a double's range, where the product does not.
struct Rescaling {
  double first;
  double second;

  Rescaling() = default;
  FARFIELD_ANYWHERE explicit Rescaling(int exponent, double factor = 1)
      : first(std::ldexp(factor, std::clamp(exponent / 2, -1000, 1000))),
        second(std::ldexp(1.0, std::clamp(exponent - exponent / 2, -1000, 1000))) {}

  FARFIELD_INLINE double operator()(double value) const { return value * first * second; }
};

}  // namespace farfield::FARFIELD_BACKEND
