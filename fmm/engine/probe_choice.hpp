// Chooses the targets at which a field's error is measured.
//
// Most are spread evenly over the slots, and so over every part of the tree that holds many targets. But a
// few targets with a large field can hold most of the error, such as the first points of a line that leads
// away from the sources. So targets that stand out are ranked by size, and each rank has probes of its own.
// A target that dominates could hold all of the error by itself, so each of those is probed.
#pragma once

#include <algorithm>
#include <vector>

#include "fmm/engine/results.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Reads the sum's own field at a slot.
struct StoredField {
  SortedPoints targets;
  const double* field;

  FARFIELD_INLINE double operator()(int slot, int output) const {
    return field[int64_t{output} * targets.count + targets.point(slot)];
  }
};

/// Reads a field of the caller's at a slot, in the sum's units.
struct CallerField {
  SortedPoints targets;
  InputArray of[2];
  Rescaling rescale[2];

  FARFIELD_INLINE double operator()(int slot, int output) const {
    const int64_t index = caller_index(targets.member(slot), output);
    return output == 0 ? rescale[0](of[0][index]) : rescale[1](of[1][index]);
  }
};

/// The square of each quantity, at one target or added over many.
struct Squares {
  double of[2] = {};

  FARFIELD_INLINE static Squares merge(const Squares& a, const Squares& b) {
    return {{a.of[0] + b.of[0], a.of[1] + b.of[1]}};
  }
};

template <int Outputs, class AnyField>
FARFIELD_INLINE Squares squares_at(const AnyField& field, int slot) {
  Squares squares;
  FARFIELD_UNROLL
  for (int output = 0; output < Outputs; ++output) {
    squares.of[quantity_of(output)] += field(slot, output) * field(slot, output);
  }
  return squares;
}

/// A target stands out from 8 times the mean square, and gains a rank with each further factor of 4.
struct Prominence {
  static constexpr int ranks = 14;
  static constexpr int most_picks = 32;
  /// One that stands out also dominates if it holds more than one part in this many of a quantity's square.
  static constexpr int dominant_parts = 256;
  static constexpr int most_dominant = 2 * dominant_parts;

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

  [[nodiscard]] constexpr bool is_dominant(const Squares& squares) const {
    return squares.of[0] * dominant_parts > total.of[0] || squares.of[1] * dominant_parts > total.of[1];
  }

  /// -1 for a target that does not stand out among `slots`.
  [[nodiscard]] constexpr int rank_of(const Squares& squares, int slots) const {
    int rank = -1;
    double bar = 8;
    while (rank + 1 < ranks &&
           (squares.of[0] * slots > bar * total.of[0] || squares.of[1] * slots > bar * total.of[1])) {
      ++rank;
      bar *= 4;
    }
    return rank;
  }
};

/// Also lists the slots that dominate, in any order.
template <int Outputs, class AnyField>
void find_prominent(Device& device, const AnyField& field, Prominence* found, int* dominant) {
  const int slots = field.targets.members;
  device.clear(found, 1);
  const auto squares_of = [=] FARFIELD_DEVICE(int slot) { return squares_at<Outputs>(field, slot); };
  device.reduce("square field", slots, squares_of, &found->total);
  device.for_each("prominent targets", {slots}, [=] FARFIELD_DEVICE(int slot) {
    const Squares squares = squares_at<Outputs>(field, slot);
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

struct ProbeChoice {
  std::vector<int> slots;
  std::vector<double> weights;  ///< The share of all targets that each stands for.
  int even = 0;                 ///< The first so many are evenly spread.
  int sampled = 0;              ///< Those and the ranks' picks. The rest dominate.
};

/// `even` evenly spread probes, an eighth as many for each rank, and all that dominate.
inline ProbeChoice choose_probes(const Prominence& prominence, const std::vector<int>& dominant, int slots,
                                 int even) {
  ProbeChoice choice;
  choice.even = std::min(even, slots);
  for (int probe = 0; probe < choice.even; ++probe) {
    choice.slots.push_back(sample_index(slots, probe, choice.even));
  }
  choice.weights.assign(choice.even, 1.0 / choice.even);
  for (int rank = 0; rank < Prominence::ranks && choice.even < slots; ++rank) {
    int picked = 0;
    for (const int pick : prominence.picks[rank]) {
      if (pick == 0 || picked == divide_up(even, 8)) continue;
      choice.slots.push_back(static_cast<int>((pick - 1) * Prominence::unshuffle & Prominence::slot_bits));
      ++picked;
    }
    if (picked > 0) {
      choice.weights.resize(choice.slots.size(),
                            static_cast<double>(prominence.counts[rank]) / slots / picked);
    }
  }
  choice.sampled = static_cast<int>(choice.slots.size());
  if (choice.even < slots) {
    choice.slots.insert(choice.slots.end(), dominant.begin(), dominant.end());
    choice.weights.resize(choice.slots.size(), 1.0 / slots);
  }
  return choice;
}

}  // namespace farfield::FARFIELD_BACKEND
