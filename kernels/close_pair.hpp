// A pair that is too close for the frame's rounding, taken from the stored coordinates in double precision.
#pragma once

#include <cmath>

#include "kernels/pair_terms.hpp"
#include "kernels/pair_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// In the frame's units.
struct ExactSeparation {
  double apart[3];
  double distance2;
  double inverse;  ///< 0 where the points are the same.
};

FARFIELD_INLINE ExactSeparation exact_separation(const PointArrays& targets, int target,
                                                 const PointArrays& sources, int source, double scale) {
  const double dx = targets.axis[0][target] - sources.axis[0][source];
  const double dy = targets.axis[1][target] - sources.axis[1][source];
  const double dz = targets.axis[2][target] - sources.axis[2][source];
  ExactSeparation separation{{dx * scale, dy * scale, dz * scale}, 0, 0};
  if (dx != 0 || dy != 0 || dz != 0) {
    const auto& [x, y, z] = separation.apart;
    separation.distance2 = x * x + y * y + z * z;
    // A square that has lost bits to underflow must end as an overflow, which is reported.
    separation.inverse = separation.distance2 > 1e-305 ? 1 / std::sqrt(separation.distance2) : HUGE_VAL;
  }
  return separation;
}

template <class Pair>
FARFIELD_INLINE void add_exactly(const ExactSeparation& separation, const Wave<double>& wave,
                                 const double* strengths, double* sums) {
  using Own = Factors<typename Pair::Kernel, Pair::derivatives, double>;
  Pair::add(sums, separation.apart,
            Own::template at<Accuracy::full>(wave, separation.distance2, separation.inverse),
            separation.inverse, strengths);
}

}  // namespace farfield::FARFIELD_BACKEND
