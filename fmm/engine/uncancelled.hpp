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

inline void add_charges(Device& device, SlotRow real, SlotRow imaginary, ChargeTotal* total) {
  const auto charge_in = [=] FARFIELD_DEVICE(int slot) { return ChargeTotal{{real(slot), imaginary(slot)}}; };
  device.reduce("add charges", real.sources.members, charge_in, total);
}

/// A row for each slot, with no copies merged.
inline void list_row(Device& device, SlotRow given, double* row) {
  device.for_each("list strengths", {given.sources.members},
                  [=] FARFIELD_DEVICE(int slot) { row[slot] = given(slot); });
}

inline void list_points(Device& device, SortedPoints stored, PointArrays listed) {
  device.for_each("list members", {stored.members}, [=] FARFIELD_DEVICE(int slot) {
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      listed.axis[axis][slot] = stored.points.axis[axis][stored.point(slot)];
  });
}

class UncancelledSize {
 public:
  /// At the targets of a sum of one set, by a direct sum. It is 0 where it overflows.
  TargetLengths at_targets(Device& device, DirectSum& direct, Sum sum, const GivenSet& given,
                           const int* target_slots) {
    const int count = sum.targets.count;
    const int members = sum.sources.members;
    const bool plain = sum.loops->plain_magnitudes != nullptr && !sum.layout.dipoles && sum.layout.order < 2;
    const bool merged = sum.sources.count < members;
    // The size is defined on every source with its own strengths.
    if (merged || plain == sum.layout.dipoles) {
      sum.layout.dipoles = !plain;
      const int inputs = sum.layout.inputs();
      sum.strengths = strengths_.reserve(device, int64_t{sum.layout.input_rows()} * members);
      for (int row = 0; row < sum.layout.input_rows(); ++row)
        list_row(device, given.row(row / inputs, row % inputs), strengths_.data() + int64_t{row} * members);
    }
    if (merged) {
      sum.sources = {points_.reserve(device, members), members, members};
      if (sum.own_sources != nullptr) sum.own_sources = target_slots;
      list_points(device, given.sources, sum.sources.points);
    }
    const int components = components_of(sum.layout.family);
    for (int input = 0; input < components; ++input)
      add_charges(device, given.row(0, input), given.row(1, input),
                  total_.reserve(device, components) + input);

    const int outputs = plain ? 4 : 3 * quantity_count;
    const int rows = outputs * sum.pair_work().sets;
    sum.field = sums_.reserve(device, int64_t{rows} * count);
    direct.run_loop(device, sum, plain ? sum.loops->plain_magnitudes : sum.loops->magnitudes, sum.pair_work(),
                    rows, {Accuracy::extended});
    double mean = 0;
    for (const ChargeTotal& total : download(device, total_.data(), components))
      mean = std::hypot(mean, std::hypot(total.parts[0], total.parts[1]) / std::max(members, 1));
    const std::vector<double> sums = download(device, sum.field, int64_t{rows} * count);
    // Dipoles normal to a plane add nothing within it, and the multipole method cannot get nearer to 0 than
    // this.
    const double resolution = std::min(1e-11 / sum.tolerance, 1.0);
    TargetLengths lengths;
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      for (int target = 0; target < count && sum.layout.has(quantity); ++target) {
        const auto in_row = [&](int row) { return sums[int64_t{row} * count + target]; };
        const auto root_of = [&](int row) {
          return std::sqrt(in_row(row) + (rows > outputs ? in_row(outputs + row) : 0));
        };
        const double size = std::max({root_of(2 * quantity), mean * in_row(2 * quantity + 1),
                                      plain ? 0 : resolution * root_of(2 * quantity_count + quantity)});
        lengths[quantity].push_back(std::isfinite(size) ? size : 0);
      }
    }
    return lengths;
  }

 private:
  PointStorage points_;
  Buffer<double> strengths_;
  Buffer<double> sums_;
  Buffer<ChargeTotal> total_;
};

}  // namespace farfield::FARFIELD_BACKEND
