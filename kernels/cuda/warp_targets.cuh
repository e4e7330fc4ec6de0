// The targets that a warp holds in registers, and the pair loop over a tile of sources.
//
// The lanes form a grid. Each column holds a few of the targets, and each slice takes a share of the sources,
// a few at a time. The grid's shape follows the number of targets, so that few lanes idle in a leaf of any
// size.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/cuda/source_tile.cuh"

namespace farfield::FARFIELD_BACKEND {

/// Good to rounding for normal numbers. The others belong to close pairs.
template <class Real>
FARFIELD_INLINE Real inverse_sqrt(Real x) {
#ifdef __CUDACC__
  // The library's `rsqrt` spends instructions on those others.
  Real y;
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const Real error = std::fma(-x * y, y, 1.0);  // One step of third order, from 20 bits.
    return std::fma(y * error, std::fma(0.375, error, 0.5), y);
  }
#else
  return rsqrt(x);
#endif
}

/// The same bits wherever it is computed, so that a pair is close in every loop or in none.
template <class Real>
FARFIELD_INLINE Real squared_length(const Real (&apart)[3], Real added = 0) {
  return std::fma(apart[2], apart[2], std::fma(apart[1], apart[1], std::fma(apart[0], apart[0], added)));
}

template <class Pair, class Real, class Work>
class WarpTargets {
 public:
  using Tile = SourceTile<Pair, Real>;
  using Source = typename Tile::Source;
  static constexpr int most = Tile::lane_targets;
  static constexpr int group = Tile::group;
  static_assert(Tile::capacity >= warp_size * std::max(most, group));

  FARFIELD_INLINE WarpTargets(const Work& work, Tile& tile, Run targets)
      : work_(work), tile_(tile), targets_(targets), wave_(wave_in<Real>()) {
    if (lane_in_warp() == 0) tile.added_square = static_cast<Real>(squared_size(softening()));
    slices_ = small_quotient(warp_size, divide_up(targets.size(), most));
    columns_ = small_quotient(warp_size, slices_);
    rows_ = small_quotient(targets.size() + columns_ - 1, columns_);
    slice_ = small_quotient(lane_in_warp(), columns_);
    const int column = lane_in_warp() - slice_ * columns_;
    slice_ = std::min(slice_, slices_ - 1);
    first_target_ = targets.begin + column;

    // Each target is put in the frame once, and reaches its lanes through the tile.
    const Frame& frame = tile.block.target_frame;
    FARFIELD_ROLLED
    for (int place = lane_in_warp(); place < rows_ * columns_; place += warp_size) {
      Source target{{-far_away<Real>, -far_away<Real>, -far_away<Real>}, {}};  // Close to no source.
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (place >= targets.size()) break;
        target.position[axis] =
            static_cast<Real>(frame.along(axis)(work.targets.axis[axis][targets.begin + place]));
      }
      tile.sources[place] = target;
    }
    __syncwarp();
    FARFIELD_UNROLL
    for (int row = 0; row < most; ++row) {
      const Source target = tile.sources[std::min(row, rows_ - 1) * columns_ + column];
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) position_[row][axis] = target.position[axis];
    }
    __syncwarp();
  }

  /// A tile holds a multiple of this many sources.
  [[nodiscard]] FARFIELD_INLINE int stride() const { return group * slices_; }

  FARFIELD_INLINE void add_tile(int slots, Nearby nearby) {
    const auto close2 = static_cast<Real>(work_.close_distance * work_.close_distance);
    Doubts doubts;
    for (int first = 0; first < slots; first += stride()) {
      const int slot = first + group * slice_;
      if (!nearby.any_in(first, stride())) {
        add_group<false>(slot, close2);
      } else if (const unsigned rows = add_group<true>(slot, close2); rows != 0 && !idles()) {
        doubts = {doubts.rows | rows, std::min(doubts.first_slot, slot), slot};
      }
    }
    if (any_lane(doubts.rows != 0)) {
      add_close_pairs<0>(doubts, close2);
      if constexpr (outputs_at_once < outputs) add_close_pairs<outputs_at_once>(doubts, close2);
    }
    __syncwarp();
    // A float's rounding grows with the terms that it adds up.
    terms_ += slots;
    if (sizeof(Real) == sizeof(float) && terms_ >= 128 * slices_) deliver();
  }

  /// Adds the sums so far to the results, slice by slice.
  FARFIELD_INLINE void deliver() {
    if (terms_ == 0) return;
    terms_ = 0;
    FARFIELD_UNROLL
    for (int row = 0; row < most; ++row) {
      FARFIELD_UNROLL
      for (int output = 0; output < outputs; ++output) {
        tile_.sums[output * most + row][lane_in_warp()] = sum_[row][output];
        sum_[row][output] = 0;
      }
    }
    __syncwarp();
    FARFIELD_ROLLED
    for (int target = lane_in_warp(); target < targets_.size(); target += warp_size) {
      const int row = small_quotient(target, columns_);
      double total[outputs] = {};
      FARFIELD_ROLLED
      for (int lane = target - row * columns_; lane < slices_ * columns_; lane += columns_) {
        FARFIELD_UNROLL
        for (int output = 0; output < outputs; ++output)
          total[output] += tile_.sums[output * most + row][lane];
      }
      add_to_result<0>(targets_.begin + target, total);
      if constexpr (outputs_at_once < outputs) add_to_result<outputs_at_once>(targets_.begin + target, total);
    }
    __syncwarp();
  }

 private:
  static constexpr int outputs = Pair::outputs;
  /// Beside the running sums, the registers hold only so many more in double precision.
  static constexpr int outputs_at_once = outputs > 20 ? outputs / 2 : outputs;

  /// Where a lane left out close pairs: a bit for each row, and the first and last group.
  struct Doubts {
    unsigned rows = 0;
    int first_slot = Tile::capacity;
    int last_slot = 0;
  };

  template <class Number>
  [[nodiscard]] FARFIELD_INLINE Wave<Number> wave_in() const {
    return Pair::Kernel::scale_free && Pair::family == Family::scalar
               ? Wave<Number>{}
               : Wave<Number>::of(work_.scales.zoomed(tile_.block.zoom));
  }

  [[nodiscard]] FARFIELD_INLINE double softening() const { return work_.scales.softening * tile_.block.zoom; }

  /// A lane past the last slice repeats it.
  [[nodiscard]] FARFIELD_INLINE bool idles() const { return lane_in_warp() >= slices_ * columns_; }

  /// With `Careful` it leaves out close pairs, and returns the rows that have one besides a point with
  /// itself.
  template <bool Careful>
  FARFIELD_INLINE unsigned add_group(int slot, Real close2) {
    Source sources[group];
    FARFIELD_UNROLL
    for (int step = 0; step < group; ++step) sources[step] = tile_.sources[slot + step];
    // A kernel without a scale reads only `1 / r`, and its softening is part of the distance.
    const Real added_square = Pair::Kernel::scale_free ? tile_.added_square : 0;
    unsigned doubts = 0;
    FARFIELD_UNROLL
    for (int row = 0; row < most; ++row) {
      if (row > 0 && row >= rows_) break;
      Real apart[group][3];
      Real distance2[group];
      Real inverse[group];
      FARFIELD_UNROLL
      for (int step = 0; step < group; ++step) {
        FARFIELD_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          apart[step][axis] = position_[row][axis] - sources[step].position[axis];
        distance2[step] = squared_length(apart[step], Careful ? 0 : added_square);
        inverse[step] = inverse_sqrt(Careful ? distance2[step] + added_square : distance2[step]);
      }
      Real least = distance2[0];
      FARFIELD_UNROLL
      for (int step = 1; step < group; ++step) least = std::fmin(least, distance2[step]);
      if (Careful && least < close2) {
        const int itself = work_.targets_are_sources ? first_target_ + row * columns_ : -1;
        bool other = false;
        FARFIELD_UNROLL
        for (int step = 0; step < group; ++step) {
          other |= (distance2[step] < close2) & (tile_.index[slot + step] != itself);
          inverse[step] = distance2[step] < close2 ? 0 : inverse[step];
        }
        doubts |= (other ? 1U : 0U) << row;
      }
      FARFIELD_UNROLL
      for (int step = 0; step < group; ++step) {
        constexpr Accuracy grade = sizeof(Real) == sizeof(float) ? Accuracy::single : Accuracy::full;
        using Own = Factors<typename Pair::Kernel, Pair::derivatives, Real>;
        Pair::add(sum_[row], apart[step], Own::template at<grade>(wave_, distance2[step], inverse[step]),
                  inverse[step], sources[step].strengths, wave_);
      }
    }
    return doubts;
  }

  /// Takes the pairs that were left out from the stored coordinates, for the outputs from `First` on.
  template <int First>
  FARFIELD_INLINE void add_close_pairs(Doubts doubts, Real close2) const {
    for (; any_lane(doubts.rows != 0); doubts.rows &= doubts.rows - 1) {
      const int target = doubts.rows != 0 ? first_target_ + lowest_bit(doubts.rows) * columns_ : -1;
      double total[outputs] = {};
      if (target >= 0) sum_close_pairs(target, doubts, close2, total);
      // Lanes that have the same target take turns.
      const int turn = __popc(__match_any_sync(whole_warp, target) & ((1U << lane_in_warp()) - 1));
      for (int now = 0; any_lane(target >= 0 && turn >= now); ++now) {
        if (target >= 0 && turn == now) add_to_result<First>(target, total);
        __syncwarp();
      }
    }
  }

  FARFIELD_INLINE void sum_close_pairs(int target, const Doubts& doubts, Real close2, double* total) const {
    const PairBlock& block = tile_.block;
    Real position[3] = {};
    FARFIELD_UNROLL
    for (int row = 0; row < most; ++row) {
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        position[axis] = row == lowest_bit(doubts.rows) ? position_[row][axis] : position[axis];
      }
    }
    for (int slot = doubts.first_slot; slot < doubts.last_slot + group; ++slot) {
      const Real* source = tile_.sources[slot].position;
      const Real apart[] = {position[0] - source[0], position[1] - source[1], position[2] - source[2]};
      if (squared_length(apart) < close2 && tile_.index[slot] != work_.own_source(target)) {
        const ExactSeparation exact = exact_separation(work_.targets, target, work_.sources,
                                                       tile_.index[slot], block.target_frame.scale);
        double given[Pair::inputs];
        FARFIELD_UNROLL
        for (int row = 0; row < Pair::inputs; ++row) {
          given[row] =
              work_.strengths[row * work_.strength_stride + block.strength_shift + tile_.index[slot]] *
              block.input_gain(row % Pair::channel_inputs, Pair::family);
        }
        add_exactly<Pair>(exact, wave_in<double>(), softening(), given, total);
      }
      if (slot % group == group - 1) slot += stride() - group;
    }
  }

  template <int First>
  FARFIELD_INLINE void add_to_result(int target, const double (&total)[outputs]) const {
    double* results = work_.field + tile_.block.field_shift + target;
    double sums[outputs];
    FARFIELD_UNROLL
    for (int output = First; output < First + outputs_at_once; ++output)
      sums[output] = results[output * work_.field_stride];
    FARFIELD_UNROLL
    for (int output = First; output < First + outputs_at_once; ++output)
      sums[output] +=
          total[output] * output_gain(tile_.block.gain, output % Pair::channel_outputs, Pair::family);
    FARFIELD_UNROLL
    for (int output = First; output < First + outputs_at_once; ++output)
      results[output * work_.field_stride] = sums[output];
  }

  const Work& work_;
  Tile& tile_;
  Run targets_;
  Wave<Real> wave_;
  int slices_;
  int columns_;
  int rows_;  ///< Targets in each lane.
  int slice_;
  int first_target_;
  int terms_ = 0;  ///< Sources since the sums were delivered.
  Real position_[most][3];
  Real sum_[most][outputs] = {};
};

}  // namespace farfield::FARFIELD_BACKEND
