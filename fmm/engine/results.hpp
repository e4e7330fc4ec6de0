// Hands the field back: in the caller's order, units and precision.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine/strengths.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Where an output lies among a target's numbers in the caller's array. A mixed derivative has a second
/// place, its `mirror`.
constexpr int caller_place(int output, Family family, bool mirror = false) {
  if (family != Family::scalar) return output - first_output(quantity_of(output, family), family);
  if (output < 4) return std::max(output - 1, 0);
  return 3 * axis_of(output, mirror ? 1 : 0) + axis_of(output, mirror ? 0 : 1);
}

struct ResultSummary {
  double largest[quantity_count] = {};  ///< In the sum's units.
  /// The first target in the caller's order, and its quantity, as `4 * target + quantity`.
  int64_t first_overflow = INT64_MAX;

  FARFIELD_INLINE static ResultSummary merge(const ResultSummary& a, const ResultSummary& b) {
    return {{std::max(a.largest[0], b.largest[0]), std::max(a.largest[1], b.largest[1]),
             std::max(a.largest[2], b.largest[2])},
            std::min(a.first_overflow, b.first_overflow)};
  }
};

/// One channel of the caller's arrays. A quantity that was not asked for has a null one.
struct ResultArrays {
  OutputArray of[quantity_count];
  int64_t first[quantity_count];
  int step;
  const Units* units;

  [[nodiscard]] constexpr int64_t index(int quantity, int member, int place, Family family) const {
    return (quantity == 0   ? first[0]
            : quantity == 1 ? first[1]
                            : first[2]) +
           (int64_t{member} * width_of(quantity, family) + place) * step;
  }
};

/// Writes nothing if a strength was bad.
template <int Outputs, Family AnyFamily = Family::scalar>
void scatter_outputs(Device& device, const SortedPoints& targets, const double* field,
                     const ResultArrays& results, ResultSummary* summary) {
  const double limit = results.of[0].single ? FLT_MAX : DBL_MAX;
  constexpr bool plain = AnyFamily == Family::scalar && Outputs <= 4;
  // On a GPU each output has a lane of its own, so that a gradient's three go to memory as one.
  const bool may_spread = Device::runs_behind && plain && Outputs == 4 && targets.members <= INT_MAX / 4;
  const auto scatter = [=] FARFIELD_DEVICE(int index) {
    ResultSummary one;
    if (!results.units->are_good()) return one;
    const bool spread = Device::runs_behind && plain && may_spread;
    const int slot = spread ? index >> 2 : index;
    const int member = targets.member(slot);
    const int point = targets.point(slot);
    FARFIELD_UNROLL
    for (int step = 0; step < Outputs; ++step) {
      if (spread && step > 0) break;
      const int output = spread ? index & 3 : step;
      const int quantity = plain ? std::min(output, 1) : quantity_of(output, AnyFamily);
      const OutputArray array = quantity == 0 ? results.of[0] : quantity == 1 ? results.of[1] : results.of[2];
      if (!plain && array.data == nullptr) continue;
      const double value = field[int64_t{output} * targets.count + point];
      const double result = results.units->to_results[quantity](value);
      array.set(results.index(quantity, member, caller_place(output, AnyFamily), AnyFamily), result);
      if (!plain && entries_of(output, AnyFamily) == 2)
        array.set(results.index(quantity, member, caller_place(output, AnyFamily, true), AnyFamily), result);
      FARFIELD_UNROLL
      for (int other = 0; other < quantity_count; ++other) {
        if (other == quantity) one.largest[other] = std::max(one.largest[other], std::fabs(value));
      }
      if (!(std::fabs(result) <= limit))
        one.first_overflow = std::min(one.first_overflow, 4 * int64_t{member} + quantity);
    }
    return one;
  };
  device.reduce("scatter results", may_spread ? 4 * targets.members : targets.members, scatter, summary);
}

inline void scatter_channel(Device& device, const Sum& sum, int channel, const ResultArrays& results,
                            ResultSummary* summary) {
  const int outputs = sum.layout.outputs();
  auto* scatter = outputs == 1 ? scatter_outputs<1> : outputs == 4 ? scatter_outputs<4> : scatter_outputs<10>;
  // The gradient's rows are read only where it has an array.
  if (sum.layout.family == Family::elastic) scatter = scatter_outputs<13, Family::elastic>;
  if (sum.layout.family == Family::electric) scatter = scatter_outputs<15, Family::electric>;
  scatter(device, sum.targets, sum.field_row(channel * outputs), results, summary);
}

/// The reverse for one output, to a row with a number for each slot. `unit` takes it to the sum's units.
inline void gather_output(Device& device, const SortedPoints& targets, InputArray array, int output,
                          const Layout& layout, Rescaling unit, double* row) {
  device.for_each("gather field", {targets.members}, [=] FARFIELD_DEVICE(int slot) {
    const int64_t first =
        int64_t{targets.member(slot)} * width_of(quantity_of(output, layout.family), layout.family);
    const auto entry = [&](bool mirror) {
      return unit(array[(first + caller_place(output, layout.family, mirror)) * layout.parts]);
    };
    row[slot] = array.data == nullptr ? 0 : (entry(false) + entry(true)) / 2;
  });
}

}  // namespace farfield::FARFIELD_BACKEND
