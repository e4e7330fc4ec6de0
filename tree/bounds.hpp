// The caller's points, and the box around them.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>

#include "kernels/backend.hpp"
#include "kernels/caller_array.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Widths and centres of boxes around larger coordinates would overflow.
inline constexpr double max_coordinate = 1e300;

struct Cloud {
  InputArray coordinates;
  int count = 0;

  FARFIELD_INLINE double operator()(int point, int axis) const {
    return coordinates[3 * int64_t{point} + axis];
  }
};

/// With one kind, the sources are the targets.
struct Clouds {
  Cloud of[2];
  int kinds = 1;

  /// Points of both kinds are numbered sources first.
  [[nodiscard]] constexpr int total() const { return of[0].count + (kinds == 2 ? of[1].count : 0); }
  [[nodiscard]] constexpr int most() const { return std::max(of[0].count, of[1].count); }

  FARFIELD_INLINE double operator()(int point, int axis) const {
    return point < of[0].count ? of[0](point, axis) : of[1](point - of[0].count, axis);
  }
};

struct Bounds {
  double low[3] = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  double high[3] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  int first_bad = INT_MAX;  ///< The first point with a coordinate that is NaN or too large.

  FARFIELD_INLINE static Bounds merge(Bounds a, const Bounds& b) {
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      a.low[axis] = std::min(a.low[axis], b.low[axis]);
      a.high[axis] = std::max(a.high[axis], b.high[axis]);
    }
    a.first_bad = std::min(a.first_bad, b.first_bad);
    return a;
  }

  [[nodiscard]] constexpr bool are_good() const { return first_bad == INT_MAX; }

  [[nodiscard]] constexpr bool hold_one_place() const {
    return low[0] >= high[0] && low[1] >= high[1] && low[2] >= high[2];
  }

  /// The longest side, raised to where the deepest boxes' widths are still normal numbers.
  [[nodiscard]] constexpr double extent() const {
    return std::max(std::max(high[0] - low[0], high[1] - low[1]), std::max(high[2] - low[2], 1e-230));
  }
};

inline void find_bounds(Device& device, const Clouds& clouds, Bounds* bounds) {
  const auto bounds_of = [=] FARFIELD_DEVICE(int point) {
    Bounds one;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double coordinate = clouds(point, axis);
      one.low[axis] = one.high[axis] = coordinate;
      if (!(std::fabs(coordinate) <= max_coordinate)) one.first_bad = point;
    }
    return one;
  };
  device.reduce("bounds", clouds.total(), bounds_of, bounds);
}

}  // namespace farfield::FARFIELD_BACKEND
