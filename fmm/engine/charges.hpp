// Takes the caller's charges in: checks them, scales them, and puts them in the stored points' order.
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine/sum.hpp"
#include "kernels/caller_array.hpp"

namespace farfield::FARFIELD_BACKEND {

struct ChargeSummary {
  double most_positive = 0;
  double most_negative = 0;
  double least_size = DBL_MAX;  ///< Zeros apart.
  int first_bad = INT_MAX;

  FARFIELD_INLINE static ChargeSummary merge(const ChargeSummary& a, const ChargeSummary& b) {
    return {std::max(a.most_positive, b.most_positive), std::min(a.most_negative, b.most_negative),
            std::min(a.least_size, b.least_size), std::min(a.first_bad, b.first_bad)};
  }

  /// Of the sum's unit of charge.
  [[nodiscard]] FARFIELD_ANYWHERE int exponent() const {
    int exponent = 0;
    std::frexp(std::max(most_positive, -most_negative), &exponent);
    return exponent;
  }

  /// No two have opposite signs.
  [[nodiscard]] bool one_sign() const { return most_positive == 0 || most_negative == 0; }

  /// None is so far below the largest that a float would lose it.
  [[nodiscard]] bool fit_single() const { return std::ldexp(least_size, -exponent()) > 0x1p-80; }
};

inline void summarise_charges(Device& device, InputArray charges, int count, ChargeSummary* summary) {
  const auto summary_of = [=] FARFIELD_DEVICE(int source) {
    const double charge = charges[source];
    if (!(std::fabs(charge) <= DBL_MAX)) return ChargeSummary{0, 0, DBL_MAX, source};
    return ChargeSummary{charge, charge, charge != 0 ? std::fabs(charge) : DBL_MAX};
  };
  device.reduce("check charges", count, summary_of, summary);
}

/// The charge of each slot, in the sum's unit.
struct SlotCharges {
  InputArray charges;
  SortedPoints sources;
  const Rescaling* rescale;

  FARFIELD_INLINE double operator()(int slot) const { return (*rescale)(charges[sources.member(slot)]); }
};

/// The copies of one point are added up a stretch at a time, so that no thread has a long loop.
inline constexpr int merge_stretch = 256;

FARFIELD_INLINE bool starts_whole_stretch(const SortedPoints& sources, int slot) {
  return slot % merge_stretch == 0 && sources.members - slot >= merge_stretch &&
         sources.point(slot + merge_stretch - 1) == sources.point(slot);
}

inline void gather_charges(Device& device, const SlotCharges& charge_in, Buffer<double>& stretch_room,
                           double* stored) {
  const SortedPoints sources = charge_in.sources;
  if (sources.point_in == nullptr) {
    device.for_each("gather charges", {sources.members},
                    [=] FARFIELD_DEVICE(int slot) { stored[slot] = charge_in(slot); });
    return;
  }
  double* stretches = stretch_room.reserve(device, sources.members / merge_stretch);
  const auto add_stretch = [=] FARFIELD_DEVICE(int stretch) {
    if (!starts_whole_stretch(sources, stretch * merge_stretch)) return;
    DoubleDouble sum;
    for (int step = 0; step < merge_stretch; ++step) sum = sum + charge_in(stretch * merge_stretch + step);
    stretches[stretch] = sum.high;
  };
  device.for_each("add stretches of copies", {sources.members / merge_stretch}, add_stretch, Weight::heavy);
  device.for_each("merge charges", {sources.members}, [=] FARFIELD_DEVICE(int slot) {
    const int point = sources.point(slot);
    if (slot > 0 && sources.point(slot - 1) == point) return;
    DoubleDouble sum;
    while (slot < sources.members && sources.point(slot) == point) {
      const bool whole = starts_whole_stretch(sources, slot);
      sum = sum + (whole ? stretches[slot / merge_stretch] : charge_in(slot));
      slot += whole ? merge_stretch : 1;
    }
    stored[point] = sum.high;
  });
}

}  // namespace farfield::FARFIELD_BACKEND
