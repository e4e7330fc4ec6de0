// Hands the field back: in the caller's order, units and precision.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine/charges.hpp"
#include "kernels/caller_array.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Potential and gradient are the two quantities of a field. Output 0 is the first, and 1 to 3 the second.
constexpr int quantity_of(int output) { return output == 0 ? 0 : 1; }

/// Where an output of target `member` lies in the caller's array of its quantity.
constexpr int64_t caller_index(int member, int output) {
  return output == 0 ? member : 3 * int64_t{member} + output - 1;
}

/// A quantity is in units of this power of two, times the kernel's factor.
template <class Pair>
constexpr int exponent_of(int quantity, int charge_exponent, int length_exponent) {
  return charge_exponent - Pair::length_power(quantity) * length_exponent;
}

/// The device works these out, so that the host need not wait to learn the largest charge.
struct Units {
  ChargeSummary summary;
  Rescaling from_charges;
  Rescaling to_results[2];
};

template <class Kernel, class Pair>
void find_units(Device& device, int length_exponent, Units* units) {
  device.for_each("units", {1}, [=] FARFIELD_DEVICE(int /*index*/) {
    const int exponent = units->summary.exponent();
    units->from_charges = Rescaling(-exponent);
    for (int quantity = 0; quantity < 2; ++quantity) {
      units->to_results[quantity] =
          Rescaling(exponent_of<Pair>(quantity, exponent, length_exponent), Kernel::factor);
    }
  });
}

struct ResultSummary {
  double largest[2] = {};                      ///< Of each quantity, in the sum's units.
  int first_overflow[2] = {INT_MAX, INT_MAX};  ///< In the caller's order.

  FARFIELD_INLINE static ResultSummary merge(const ResultSummary& a, const ResultSummary& b) {
    return {{std::max(a.largest[0], b.largest[0]), std::max(a.largest[1], b.largest[1])},
            {std::min(a.first_overflow[0], b.first_overflow[0]),
             std::min(a.first_overflow[1], b.first_overflow[1])}};
  }
};

struct ResultArrays {
  OutputArray of[2];
  const Units* units;
};

/// Writes nothing if a charge was bad.
template <int Outputs>
void scatter_results(Device& device, const Sum& sum, const ResultArrays& results, ResultSummary* summary) {
  const SortedPoints targets = sum.targets;
  const double* field = sum.field;
  const double limit = results.of[0].single ? FLT_MAX : DBL_MAX;
  // On a GPU each output has a lane of its own, so that a gradient's three go to memory as one.
  const bool may_spread = Device::runs_behind && Outputs == 4 && targets.members <= INT_MAX / 4;
  const auto scatter = [=] FARFIELD_DEVICE(int index) {
    ResultSummary one;
    if (results.units->summary.first_bad != INT_MAX) return one;
    const bool spread = Device::runs_behind && may_spread;
    const int slot = spread ? index >> 2 : index;
    const int member = targets.member(slot);
    const int point = targets.point(slot);
    FARFIELD_UNROLL
    for (int step = 0; step < Outputs; ++step) {
      if (spread && step > 0) break;
      const int output = spread ? index & 3 : step;
      const int quantity = quantity_of(output);
      const double value = field[int64_t{output} * targets.count + point];
      const double result = results.units->to_results[quantity](value);
      (quantity == 0 ? results.of[0] : results.of[1]).set(caller_index(member, output), result);
      const int overflow = std::fabs(result) <= limit ? INT_MAX : member;
      one = ResultSummary::merge(one, quantity == 0
                                          ? ResultSummary{{std::fabs(value), 0}, {overflow, INT_MAX}}
                                          : ResultSummary{{0, std::fabs(value)}, {INT_MAX, overflow}});
    }
    return one;
  };
  device.reduce("scatter results", may_spread ? 4 * targets.members : targets.members, scatter, summary);
}

}  // namespace farfield::FARFIELD_BACKEND
