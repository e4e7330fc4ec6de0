// Chooses the targets at which a field's error is measured.
//
// Most are spread evenly over the slots, and so over every part of the tree that holds many targets. But a
// few targets with a large field can hold most of the error, such as the first points of a line that leads
// away from the sources. So targets that stand out are ranked by size, and each rank has probes of its own.
// A target that dominates could hold all of the error by itself, so each of those is probed.
#pragma once

#include <algorithm>

#include "fmm/engine/sum.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Reads one set's field at a slot, in the sum's units.
struct SlotField {
  SortedPoints targets;
  Layout layout;
  const double* rows;
  bool by_slot = false;            ///< A row has a number for each slot, not for each stored point.
  const double* copies = nullptr;  ///< The part of such rows that comes from merged copies of the target.

  [[nodiscard]] FARFIELD_INLINE double of_copies(int slot, int row) const {
    return copies != nullptr ? copies[int64_t{row} * targets.members + slot] : 0;
  }

  FARFIELD_INLINE double operator()(int slot, int row) const {
    return by_slot ? rows[int64_t{row} * targets.members + slot]
                   : rows[int64_t{row} * targets.count + targets.point(slot)];
  }
};

/// The square of each quantity, at one target or added over many.
struct Squares {
  double of[quantity_count] = {};

  FARFIELD_INLINE static Squares merge(const Squares& a, const Squares& b) {
    return {{a.of[0] + b.of[0], a.of[1] + b.of[1], a.of[2] + b.of[2]}};
  }

  /// Whether any of these, times `own`, is more than the other's, times `others`.
  [[nodiscard]] constexpr bool exceed(double own, const Squares& other, double others) const {
    return of[0] * own > others * other.of[0] || of[1] * own > others * other.of[1] ||
           of[2] * own > others * other.of[2];
  }
};

FARFIELD_INLINE Squares squares_at(const SlotField& field, int slot) {
  Squares squares;
  const int outputs = field.layout.outputs();
  if (field.layout.is_vector()) {
    FARFIELD_UNROLL
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      const int first = first_output(quantity, field.layout.family);
      const int width = field.layout.has(quantity) ? width_of(quantity, field.layout.family) : 0;
      for (int part = 0; part < field.layout.parts; ++part) {
        for (int output = first; output < first + width; ++output)
          squares.of[quantity] += squared_size(field(slot, part * outputs + output));
      }
    }
    return squares;
  }
  for (int first = 0; first < field.layout.parts * outputs; first += outputs) {
    FARFIELD_UNROLL
    for (int output = 0; output < outputs_up_to(2); ++output) {
      if ((output == 1 || output == 4) && output == outputs) break;
      squares.of[quantity_of(output)] += entries_of(output) * squared_size(field(slot, first + output));
    }
  }
  return squares;
}

/// A target stands out from 8 times the mean square, and gains a rank with each further factor of 4.
struct Prominence {
  static constexpr int ranks = 14;
  static constexpr int most_picks = 32;
  /// One that stands out also dominates if it holds more than one part in this many of a quantity's square.
  static constexpr int dominant_parts = 256;
  static constexpr int most_dominant = quantity_count * dominant_parts;

  /// An odd factor permutes the numbers below 2^30, and this is its inverse.
  static constexpr unsigned shuffle = 0x1E3779B1;
  static constexpr unsigned unshuffle = 0x0E8B2F51;
  static constexpr unsigned slot_bits = (1U << 30) - 1;
  static_assert((shuffle * unshuffle & slot_bits) == 1);

  Squares total;
  int counts[ranks];
  /// Each target of a rank falls in one of these, which keeps the highest shuffled slot, plus 1.
  int picks[ranks][most_picks];
  int dominant_count;

  /// How many of a rank's first `buckets` hold a pick.
  [[nodiscard]] FARFIELD_INLINE int picks_among(int rank, int buckets) const {
    int count = 0;
    for (int bucket = 0; bucket < buckets && counts[rank] > 0; ++bucket)
      count += picks[rank][bucket] != 0 ? 1 : 0;
    return count;
  }

  [[nodiscard]] constexpr bool is_dominant(const Squares& squares) const {
    return squares.exceed(dominant_parts, total, 1);
  }

  /// -1 for a target that does not stand out among `slots`.
  [[nodiscard]] constexpr int rank_of(const Squares& squares, int slots) const {
    int rank = -1;
    double bar = 8;
    while (rank + 1 < ranks && squares.exceed(slots, total, bar)) {
      ++rank;
      bar *= 4;
    }
    return rank;
  }
};

/// Also lists the slots that dominate, in any order.
inline void find_prominent(Device& device, const SlotField& field, Prominence* found, int* dominant) {
  const int slots = field.targets.members;
  device.clear(found, 1);
  const auto squares_of = [=] FARFIELD_DEVICE(int slot) { return squares_at(field, slot); };
  device.reduce("square field", slots, squares_of, &found->total);
  device.for_each("prominent targets", {slots}, [=] FARFIELD_DEVICE(int slot) {
    const Squares squares = squares_at(field, slot);
    const int rank = found->rank_of(squares, slots);
    if (rank < 0) return;
    if (found->is_dominant(squares)) {
      const int place = atomic_add(&found->dominant_count, 1);
      if (place < Prominence::most_dominant) dominant[place] = slot;
      return;
    }
    atomic_add(&found->counts[rank], 1);
    const auto shuffled = static_cast<int>(slot * Prominence::shuffle & Prominence::slot_bits);
    atomic_max(&found->picks[rank][scramble(slot) % Prominence::most_picks], shuffled + 1);
  });
}

/// The first probes are evenly spread, the ranks' picks follow, and the rest dominate.
struct ProbeCounts {
  int sampled = 0;  ///< Even probes and picks.
  int all = 0;
  int uneven = 0;
};

/// `even` evenly spread probes, an eighth as many for each rank, and all that dominate, up to
/// `dominant_room`.
struct ProbeRule {
  int even = 0;
  int dominant_room = 0;

  [[nodiscard]] constexpr int for_rank() const {
    return std::min(divide_up(even, 8), +Prominence::most_picks);
  }
  [[nodiscard]] constexpr int room() const { return even + Prominence::ranks * for_rank() + dominant_room; }
};

/// Calls `place(probe, slot, weight)` for each probe. Its weight is the share of all targets that it stands
/// for.
template <class Place>
void choose_probes(Device& device, const SlotField& field, const Prominence* found, const int* dominant,
                   ProbeRule rule, ProbeCounts* counts, const Place& place) {
  constexpr int buckets = Prominence::ranks * Prominence::most_picks;
  const int slots = field.targets.members;
  const bool every_slot = rule.even == slots;
  const auto choose = [=] FARFIELD_DEVICE(int index) {
    const auto before_rank = [&](int end) {
      int probes = rule.even;
      for (int rank = 0; rank < end; ++rank)
        probes += std::min(found->picks_among(rank, Prominence::most_picks), rule.for_rank());
      return probes;
    };
    const int dominants = std::min(found->dominant_count, rule.dominant_room);
    // The indices run over the even probes, the ranks' buckets and the dominant targets, after one that
    // counts.
    const int probe = index - 1;
    const int bucket = probe - rule.even;
    const int listed = bucket - buckets;
    if (index == 0) {
      const int sampled = every_slot ? slots : before_rank(Prominence::ranks);
      const int all = every_slot ? slots : sampled + dominants;
      *counts = {sampled, all, all - rule.even};
    } else if (probe < rule.even) {
      // An even probe that falls on a target which stands out is not counted: that rank has its own.
      const int slot = sample_index(slots, probe, rule.even);
      const bool counted = every_slot || found->rank_of(squares_at(field, slot), slots) < 0;
      place(probe, slot, counted ? 1.0 / rule.even : 0);
    } else if (bucket < buckets) {
      const int rank = bucket / Prominence::most_picks;
      const int pick = found->picks[rank][bucket % Prominence::most_picks];
      const int earlier =
          pick == 0 ? rule.for_rank() : found->picks_among(rank, bucket % Prominence::most_picks);
      if (earlier >= rule.for_rank()) return;
      const int first = before_rank(rank);
      place(first + earlier, static_cast<int>((pick - 1) * Prominence::unshuffle & Prominence::slot_bits),
            static_cast<double>(found->counts[rank]) / slots / (before_rank(rank + 1) - first));
    } else if (listed < dominants) {
      int earlier = 0;
      for (int other = 0; other < dominants; ++other) earlier += dominant[other] < dominant[listed] ? 1 : 0;
      place(before_rank(Prominence::ranks) + earlier, dominant[listed], 1.0 / slots);
    }
  };
  device.for_each("choose probes", {1 + rule.even + (every_slot ? 0 : buckets + rule.dominant_room)}, choose);
}

}  // namespace farfield::FARFIELD_BACKEND
