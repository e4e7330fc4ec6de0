// Instantiates all that the engine needs of one kernel.
#pragma once

#include "fmm/engine/encounters.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class AnyPair>
void sum_in_either(Device& device, const char* name, const PairWork& work, Accuracy accuracy) {
  (is_single(accuracy) ? sum_pairs<AnyPair, float, PairWork>
                       : sum_pairs<AnyPair, double, PairWork>)(device, name, work, accuracy);
}

template <class Kernel>
PairLoops loops_of() {
  PairLoops loops{Kernel::complex,
                  Kernel::cost,
                  {{sum_in_either<Pair<Kernel, 0, false>>, sum_in_either<Pair<Kernel, 0, true>>},
                   {sum_in_either<Pair<Kernel, 1, false>>, sum_in_either<Pair<Kernel, 1, true>>},
                   {sum_in_either<Pair<Kernel, 2, false>>, sum_in_either<Pair<Kernel, 2, true>>}},
                  sum_pairs<Magnitudes<Kernel>, double, PairWork>};
  if constexpr (Kernel::scale_free)
    loops.plain_magnitudes = sum_pairs<PlainMagnitudes<Kernel>, double, PairWork>;
  return loops;
}

}  // namespace farfield::FARFIELD_BACKEND
