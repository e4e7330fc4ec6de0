// Hands the field back: in the caller's order, units and precision.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine/sum.hpp"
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
int exponent_of(const Sum& sum, int quantity) {
  return sum.charge_exponent - Pair::length_power(quantity) * sum.length_exponent;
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
  Rescaling rescale[2];
};

template <int Outputs>
void scatter_results(Device& device, const Sum& sum, const ResultArrays& results, ResultSummary* summary) {
  const SortedPoints targets = sum.targets;
  const double* field = sum.field;
  const double limit = results.of[0].single ? FLT_MAX : DBL_MAX;
  const auto scatter = [=] FARFIELD_DEVICE(int slot) {
    const int member = targets.member(slot);
    ResultSummary one;
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      const int quantity = quantity_of(output);
      const double value = field[int64_t{output} * targets.count + targets.point(slot)];
      const double result = results.rescale[quantity](value);
      results.of[quantity].set(caller_index(member, output), result);
      one.largest[quantity] = std::max(one.largest[quantity], std::fabs(value));
      if (!(std::fabs(result) <= limit)) one.first_overflow[quantity] = member;
    }
    return one;
  };
  device.reduce("scatter results", targets.members, scatter, summary);
}

}  // namespace farfield::FARFIELD_BACKEND
