// What the copies of one body add at each other, where a softening makes that finite.
//
// The tree merges them into one stored point, whose own term the pair loops leave out. Each copy lacks the
// term of all the others, which differs from copy to copy.
#pragma once

#include "fmm/engine/strengths.hpp"
#include "fmm/kernel_spec.hpp"

namespace farfield::FARFIELD_BACKEND {

inline bool copies_meet(const Sum& sum) {
  return sum.scales.softening > 0 && !sum.separate && sum.sources.count < sum.sources.members;
}

/// Sets `rows`, which have a number for each slot, to those terms plus any field that the sum has. It has one
/// set.
inline void add_copies(Device& device, const Sum& sum, const GivenSet& given, const Softening& softening,
                       double* rows) {
  const Layout layout = sum.layout;
  for (int row = 0; row < layout.output_rows(); ++row) {
    const int part = row / layout.outputs();
    const int output = row % layout.outputs();
    // A charge adds to the potential and the Hessian's diagonal, and a dipole to the gradient.
    const int input = quantity_of(output) == 1 ? output : 0;
    const bool adds = input < layout.inputs() && entries_of(output) == 1;
    const double kernel = output == 0 ? softening.peak() : softening.curvature() * (input > 0 ? -1 : 1);
    const SlotRow own = given.row(part, adds ? input : 0);
    const double* merged = sum.strength_row(part * layout.inputs() + (adds ? input : 0));
    const double* field = sum.field != nullptr ? sum.field_row(row) : nullptr;
    double* result = rows + int64_t{row} * sum.sources.members;
    device.for_each("add copies", {sum.sources.members}, [=] FARFIELD_DEVICE(int slot) {
      const int point = own.sources.point(slot);
      const double others = adds ? merged[point] - own(slot) : 0;
      result[slot] = (field != nullptr ? field[point] : 0) + (others != 0 ? others * kernel : 0);
    });
  }
}

}  // namespace farfield::FARFIELD_BACKEND
