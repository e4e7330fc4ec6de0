// A pair that is too close for the frame's rounding, taken from the stored coordinates in double precision.
#pragma once

#include <cmath>

#include "kernels/pair_terms.hpp"
#include "kernels/pair_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// In the frame's units.
struct ExactSeparation {
  double apart[3];
  bool coincide;
};

FARFIELD_INLINE ExactSeparation exact_separation(const PointArrays& targets, int target,
                                                 const PointArrays& sources, int source, double scale) {
  const double dx = targets.axis[0][target] - sources.axis[0][source];
  const double dy = targets.axis[1][target] - sources.axis[1][source];
  const double dz = targets.axis[2][target] - sources.axis[2][source];
  return {{dx * scale, dy * scale, dz * scale}, dx == 0 && dy == 0 && dz == 0};
}

/// Points that coincide add nothing without a softening.
template <class Pair>
FARFIELD_INLINE void add_exactly(const ExactSeparation& separation, const Wave<double>& wave,
                                 double softening, const double* strengths, double* sums) {
  if (separation.coincide && softening == 0) return;
  // The spline's formulas divide by the distance, and cannot tell one this small from 0.
  const double least = Pair::Kernel::scale_free ? softening : softening * 0x1p-60;
  const auto& [x, y, z] = separation.apart;
  const double distance2 = x * x + y * y + z * z + least * least;
  // A square that has lost bits to underflow must end as an overflow, which is reported.
  const double inverse = distance2 > 1e-305 ? 1 / std::sqrt(distance2) : HUGE_VAL;
  using Own = Factors<typename Pair::Kernel, Pair::derivatives, double>;
  Pair::add(sums, separation.apart, Own::template at<Accuracy::full>(wave, distance2, inverse), inverse,
            strengths, wave);
}

}  // namespace farfield::FARFIELD_BACKEND
