// The size that a field would have without cancellation, which the tolerance's floor is a tenth of.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "fmm/engine/direct_sum.hpp"
#include "fmm/engine/strengths.hpp"

namespace farfield::FARFIELD_BACKEND {

/// For each quantity, a length at each of some targets.
using TargetLengths = std::array<std::vector<double>, quantity_count>;

struct ChargeTotal {
  double parts[2] = {};

  FARFIELD_INLINE static ChargeTotal merge(ChargeTotal a, ChargeTotal b) {
    return {{a.parts[0] + b.parts[0], a.parts[1] + b.parts[1]}};
  }
};

/// Lists every source with the sizes of its own charge and dipole, which is what the size is defined on.
struct ListMember {
  SlotRow rows[2][4];
  SortedPoints listed;  ///< Its points are null where the stored ones will do.
  double* sizes;
  int size_rows;

  FARFIELD_INLINE ChargeTotal operator()(int slot) const {
    const SortedPoints& sources = rows[0][0].sources;
    const ChargeTotal charge{{rows[0][0](slot), rows[1][0](slot)}};
    if (size_rows > 0)
      sizes[slot] = charge.parts[1] == 0 ? charge.parts[0] : std::hypot(charge.parts[0], charge.parts[1]);
    double dipole = 0;
    for (int step = 0; step < 6 && size_rows > 1; ++step)
      dipole += squared_size(rows[step / 3][1 + step % 3](slot));
    if (size_rows > 1) sizes[sources.members + slot] = std::sqrt(dipole);
    for (int axis = 0; axis < 3 && listed.points.axis[0] != nullptr; ++axis)
      listed.points.axis[axis][slot] = sources.points.axis[axis][sources.point(slot)];
    return charge;
  }
};

class UncancelledSize {
 public:
  /// At the targets of a sum of one set, by a direct sum. It is 0 where it overflows.
  TargetLengths at_targets(Device& device, DirectSum& direct, Sum sum, const GivenSet& given) {
    const int count = sum.targets.count;
    const int members = sum.sources.members;
    const bool plain = sum.loops->plain_magnitudes != nullptr && !sum.layout.dipoles && sum.layout.order < 2;
    const bool merged = sum.sources.count < members;
    ListMember list{{}, {}, nullptr, !plain ? 2 : merged || sum.layout.parts == 2 ? 1 : 0};
    for (int row = 0; row < 8; ++row) list.rows[row / 4][row % 4] = given.row(row / 4, row % 4);
    if (merged) sum.sources = list.listed = {points_.reserve(device, members), members, members};
    if (list.size_rows > 0)
      sum.strengths = list.sizes = sizes_.reserve(device, int64_t{list.size_rows} * members);
    device.reduce("list members", members, list, total_.reserve(device, 1));

    const int rows = plain ? 4 : 6;
    sum.field = sums_.reserve(device, int64_t{rows} * count);
    PairWork work = sum.pair_work();
    work.sets = 1;
    direct.run_loop(device, sum, plain ? sum.loops->plain_magnitudes : sum.loops->magnitudes, work, rows,
                    {Accuracy::extended});
    const ChargeTotal total = read(device, total_.data());
    const double mean = std::hypot(total.parts[0], total.parts[1]) / std::max(members, 1);
    const std::vector<double> sums = download(device, sum.field, int64_t{rows} * count);
    TargetLengths lengths;
    for (int quantity = 0; quantity <= sum.layout.order; ++quantity) {
      const double* squares = &sums[int64_t{2} * quantity * count];
      for (int target = 0; target < count; ++target) {
        const double size = std::max(std::sqrt(squares[target]), mean * squares[count + target]);
        lengths[quantity].push_back(std::isfinite(size) ? size : 0);
      }
    }
    return lengths;
  }

 private:
  PointStorage points_;
  Buffer<double> sizes_;
  Buffer<double> sums_;
  Buffer<ChargeTotal> total_;
};

}  // namespace farfield::FARFIELD_BACKEND
