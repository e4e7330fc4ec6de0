// Takes the caller's strengths in: checks them, scales them, and puts them in the stored points' order.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine/sum.hpp"
#include "kernels/caller_array.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The caller's charges or dipoles of one set.
struct StrengthArray {
  InputArray numbers;  ///< Null where none are given.
  int components = 1;
  int parts = 1;

  [[nodiscard]] constexpr int width() const { return numbers.data != nullptr ? components * parts : 0; }
};

struct ArraySummary {
  double most_positive = 0;
  double most_negative = 0;     ///< An imaginary part or a dipole counts with both signs.
  double least_size = DBL_MAX;  ///< Zeros apart.
  int first_bad = INT_MAX;

  FARFIELD_INLINE static ArraySummary merge(const ArraySummary& a, const ArraySummary& b) {
    return {std::max(a.most_positive, b.most_positive), std::min(a.most_negative, b.most_negative),
            std::min(a.least_size, b.least_size), std::min(a.first_bad, b.first_bad)};
  }

  [[nodiscard]] constexpr double largest() const { return std::max(most_positive, -most_negative); }
};

inline void summarise(Device& device, StrengthArray array, int sources, ArraySummary* summary) {
  const int width = array.width();
  const auto summary_of = [=] FARFIELD_DEVICE(int source) {
    const double first = array.numbers[int64_t{source} * width];
    double others = array.components > 1 ? std::fabs(first) : 0;
    bool good = std::fabs(first) <= DBL_MAX;
    for (int step = 1; step < width; ++step) {
      const double size = std::fabs(array.numbers[int64_t{source} * width + step]);
      good = good && size <= DBL_MAX;
      others = std::max(others, size);
    }
    if (!good) return ArraySummary{0, 0, DBL_MAX, source};
    const double size = std::max(std::fabs(first), others);
    return ArraySummary{std::max(first, others), std::min(first, -others), size != 0 ? size : DBL_MAX};
  };
  device.reduce("check strengths", width > 0 ? sources : 0, summary_of, summary);
}

/// One set's units. The device works them out, so that the host need not wait to learn the largest strength.
struct Units {
  ArraySummary given[2];  ///< The charges and the dipoles.
  int exponent;           ///< Of the unit of charge.
  int span;               ///< The powers of two from that unit down to the least strength.
  Rescaling from_given[2];
  Rescaling to_results[quantity_count];

  [[nodiscard]] constexpr bool are_good() const {
    return given[0].first_bad == INT_MAX && given[1].first_bad == INT_MAX;
  }

  /// No two strengths have opposite signs.
  [[nodiscard]] bool one_sign() const {
    return (given[0].most_positive == 0 || given[0].most_negative == 0) && given[1].largest() == 0;
  }

  /// A quantity is in units of this power of two, times the kernel's factor.
  [[nodiscard]] constexpr int exponent_of(int quantity, int length_exponent) const {
    return exponent - (1 + quantity) * length_exponent;
  }
};

inline void find_units(Device& device, int sets, bool dipoles, int length_exponent, double factor,
                       Units* all) {
  device.for_each("units", {sets}, [=] FARFIELD_DEVICE(int set) {
    Units& units = all[set];
    if (!dipoles) units.given[1] = {};
    int highest = INT_MIN;
    int lowest = INT_MAX;
    for (int kind = 0; kind < 2; ++kind) {
      if (units.given[kind].largest() == 0) continue;
      int exponent = 0;
      std::frexp(units.given[kind].largest(), &exponent);
      highest = std::max(highest, exponent - kind * length_exponent);
      std::frexp(units.given[kind].least_size, &exponent);
      lowest = std::min(lowest, exponent - kind * length_exponent);
    }
    units.exponent = highest == INT_MIN ? 0 : highest;
    units.span = highest == INT_MIN ? 0 : highest - lowest;
    for (int kind = 0; kind < 2; ++kind)
      units.from_given[kind] = Rescaling(-units.exponent - kind * length_exponent);
    for (int quantity = 0; quantity < quantity_count; ++quantity)
      units.to_results[quantity] = Rescaling(units.exponent_of(quantity, length_exponent), factor);
  });
}

/// One row of the strengths at each slot, in the sum's unit.
struct SlotRow {
  InputArray numbers;  ///< Null for a row of zeros.
  int step;
  SortedPoints sources;
  const Rescaling* rescale;

  FARFIELD_INLINE double operator()(int slot) const {
    return numbers.data != nullptr ? (*rescale)(numbers[int64_t{sources.member(slot)} * step]) : 0;
  }
};

/// One set of the caller's strengths.
struct GivenSet {
  StrengthArray arrays[2];
  SortedPoints sources;
  const Units* units;

  [[nodiscard]] SlotRow row(int part, int input) const {
    const int kind = input > 0 ? 1 : 0;
    const StrengthArray& array = arrays[kind];
    return {part < array.parts ? array.numbers.from((input - kind) * array.parts + part) : InputArray{},
            array.width(), sources, &units->from_given[kind]};
  }
};

/// The copies of one point are added up a stretch at a time, so that no thread has a long loop.
inline constexpr int merge_stretch = 256;

FARFIELD_INLINE bool starts_whole_stretch(const SortedPoints& sources, int slot) {
  return slot % merge_stretch == 0 && sources.members - slot >= merge_stretch &&
         sources.point(slot + merge_stretch - 1) == sources.point(slot);
}

inline void gather_row(Device& device, const SlotRow& given, Buffer<double>& stretch_room, double* stored) {
  const SortedPoints sources = given.sources;
  if (sources.point_in == nullptr) {
    device.for_each("gather strengths", {sources.members},
                    [=] FARFIELD_DEVICE(int slot) { stored[slot] = given(slot); });
    return;
  }
  double* stretches = stretch_room.reserve(device, sources.members / merge_stretch);
  const auto add_stretch = [=] FARFIELD_DEVICE(int stretch) {
    if (!starts_whole_stretch(sources, stretch * merge_stretch)) return;
    DoubleDouble sum;
    for (int step = 0; step < merge_stretch; ++step) sum = sum + given(stretch * merge_stretch + step);
    stretches[stretch] = sum.high;
  };
  device.for_each("add stretches of copies", {sources.members / merge_stretch}, add_stretch, Weight::heavy);
  device.for_each("merge strengths", {sources.members}, [=] FARFIELD_DEVICE(int slot) {
    const int point = sources.point(slot);
    if (slot > 0 && sources.point(slot - 1) == point) return;
    DoubleDouble sum;
    while (slot < sources.members && sources.point(slot) == point) {
      const bool whole = starts_whole_stretch(sources, slot);
      sum = sum + (whole ? stretches[slot / merge_stretch] : given(slot));
      slot += whole ? merge_stretch : 1;
    }
    stored[point] = sum.high;
  });
}

}  // namespace farfield::FARFIELD_BACKEND
