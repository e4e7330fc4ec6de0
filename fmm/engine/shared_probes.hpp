// The part of the guard's direct sum that several sets have in common.
#pragma once

#include <algorithm>

#include "fmm/engine/direct_sum.hpp"
#include "fmm/engine/probe_choice.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The direct sum of one set at the first probes, which are the same for every set.
struct KnownField {
  const double* rows = nullptr;
  int probes = 0;
};

/// Takes the direct sum of all the sets at their even probes, for much less than each would pay alone.
class SharedProbes {
 public:
  void run(Device& device, const Sum& sum, int even, const PairPrecision& precision) {
    const SortedPoints targets = sum.targets;
    const int count = std::min(even, targets.members);
    const PointArrays points = points_.reserve(device, count);
    int* own = own_sources_.reserve(device, count);
    device.for_each("place shared probes", {count}, [=] FARFIELD_DEVICE(int probe) {
      const int point = own[probe] = targets.point(sample_index(targets.members, probe, count));
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) points.axis[axis][probe] = targets.points.axis[axis][point];
    });
    sum_ = sum.at({points, count, count}, exact_.reserve(device, int64_t{sum.layout.output_rows()} * count),
                  own);
    direct_.run(device, sum_, precision);
  }

  [[nodiscard]] KnownField of_set(int set) const { return {sum_.of_set(set).field, sum_.targets.count}; }

 private:
  Sum sum_;
  DirectSum direct_;
  PointStorage points_;
  Buffer<int> own_sources_;
  Buffer<double> exact_;
};

}  // namespace farfield::FARFIELD_BACKEND
