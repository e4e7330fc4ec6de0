// Takes the caller's strengths in: checks them, scales them, and puts them in the stored points' order.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine/sum.hpp"
#include "fmm/kernel_spec.hpp"
#include "kernels/caller_array.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The caller's charges, dipoles or stresslets of one set, or the normals.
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

/// A factor and a power of two, whose product may lie outside a double's range.
struct Magnitude {
  double factor = 1;
  int exponent = 0;

  static Magnitude of(double value) {
    Magnitude split;
    split.factor = std::frexp(value, &split.exponent);
    return split;
  }
};

/// What the kernel and the unit of length put between the caller's numbers and the sum's.
struct Conversion {
  Magnitude of_dipoles;
  Magnitude of_results[quantity_count];

  Conversion() = default;
  Conversion(const KernelSpec& kernel, int length_exponent) {
    const bool elastic = kernel.family == Family::elastic;
    if (elastic) of_dipoles = Magnitude::of(kernel.modulus);
    of_dipoles.exponent -= length_exponent;
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      Magnitude& own = of_results[quantity];
      own = Magnitude::of(elastic && quantity == 2 ? kernel.pressure_factor : kernel.factor);
      own.exponent -= lengths_in(quantity, kernel.family) * length_exponent;
      if (kernel.family != Family::electric || quantity == 2) continue;
      const Magnitude k = Magnitude::of(std::abs(kernel.wavenumber));
      own = {own.factor / (k.factor * k.factor), own.exponent - 2 * k.exponent};
    }
  }
};

/// The charges, the dipoles or stresslets, and the normals.
inline constexpr int strength_kinds = 3;

/// One set's units. The device works them out, so that the host need not wait to learn the largest strength.
struct Units {
  ArraySummary given[strength_kinds];
  int exponent;  ///< Of the unit of charge.
  int span;      ///< The powers of two from that unit down to the least strength.
  Rescaling from_given[strength_kinds];
  Rescaling to_results[quantity_count];

  [[nodiscard]] constexpr bool are_good() const {
    return given[0].first_bad == INT_MAX && given[1].first_bad == INT_MAX && given[2].first_bad == INT_MAX;
  }

  /// No two strengths have opposite signs.
  [[nodiscard]] bool one_sign() const {
    return (given[0].most_positive == 0 || given[0].most_negative == 0) && given[1].largest() == 0;
  }
};

/// So many `kinds` of strength are summarised.
inline void find_units(Device& device, int sets, int kinds, const Conversion& conversion, Units* all) {
  device.for_each("units", {sets}, [=] FARFIELD_DEVICE(int set) {
    Units& units = all[set];
    for (int kind = kinds; kind < strength_kinds; ++kind) units.given[kind] = {};
    const auto exponent_of = [](double value) {
      int exponent = 0;
      std::frexp(value, &exponent);
      return exponent;
    };
    // The normals are brought near 1, and their size goes to the stresslets.
    const ArraySummary normals = units.given[2];
    const bool void_normals = kinds == strength_kinds && normals.largest() == 0;
    const int normal = exponent_of(normals.largest());
    const int normal_span = normals.largest() > 0 ? normal - exponent_of(normals.least_size) : 0;
    const int shift = conversion.of_dipoles.exponent + normal;
    int highest = INT_MIN;
    int lowest = INT_MAX;
    for (int kind = 0; kind < 2; ++kind) {
      if (units.given[kind].largest() == 0 || (kind == 1 && void_normals)) continue;
      highest = std::max(highest, exponent_of(units.given[kind].largest()) + kind * shift);
      lowest = std::min(lowest, exponent_of(units.given[kind].least_size) + kind * (shift - normal_span));
    }
    units.exponent = highest == INT_MIN ? 0 : highest;
    units.span = highest == INT_MIN ? 0 : highest - lowest;
    units.from_given[0] = Rescaling(-units.exponent);
    units.from_given[1] = Rescaling(shift - units.exponent, void_normals ? 0 : 1);
    units.from_given[2] = Rescaling(-normal, conversion.of_dipoles.factor);
    FARFIELD_UNROLL
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      const Magnitude own = conversion.of_results[quantity];
      units.to_results[quantity] = Rescaling(units.exponent + own.exponent, own.factor);
    }
  });
}

/// One row of the strengths at each slot, in the sum's unit.
struct SlotRow {
  InputArray numbers;  ///< Null for a row of zeros.
  int step;
  SortedPoints sources;
  const Rescaling* rescale;  ///< That of the normals follows the stresslets'.
  /// With normals, the row is an entry of `s n^T + n s^T`, and `numbers` starts at the first component of
  /// `s`.
  InputArray normals = {};
  int axes[2] = {};

  FARFIELD_INLINE double operator()(int slot) const {
    if (numbers.data == nullptr) return 0;
    const int64_t member = sources.member(slot);
    if (normals.data == nullptr) return (*rescale)(numbers[member * step]);
    const auto product = [&](int own, int other) {
      return rescale[0](numbers[member * step + own * step / 3]) * rescale[1](normals[3 * member + other]);
    };
    return product(axes[0], axes[1]) + product(axes[1], axes[0]);
  }
};

/// One set of the caller's strengths.
struct GivenSet {
  StrengthArray arrays[strength_kinds];
  SortedPoints sources;
  const Units* units;

  [[nodiscard]] SlotRow row(int part, int input) const {
    const int kind = input < arrays[0].components ? 0 : 1;
    const int place = input - kind * arrays[0].components;
    const StrengthArray& array = arrays[kind];
    const bool tensor = kind == 1 && arrays[2].width() > 0;
    SlotRow row{
        part < array.parts ? array.numbers.from((tensor ? 0 : place * array.parts) + part) : InputArray{},
        array.width(), sources, &units->from_given[kind]};
    if (tensor) {
      row.normals = arrays[2].numbers;
      for (const int which : {0, 1}) row.axes[which] = axis_of(4 + place, which);
    }
    return row;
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
