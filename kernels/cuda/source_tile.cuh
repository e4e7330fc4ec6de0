// A warp's tile of sources in shared memory, and the stream of runs that fills it.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/close_pair.hpp"
#include "kernels/cuda/threads.cuh"
#include "kernels/cuda/tiles.cuh"

namespace farfield::FARFIELD_BACKEND {

/// Beyond any point, with a square that is still finite.
template <class Real>
inline constexpr auto far_away = static_cast<Real>(sizeof(Real) == sizeof(float) ? 1e18 : 1e150);

template <class Pair, class Real>
struct SourceTile {
  /// In the block's frame. With a charge alone, it is read in one instruction.
  struct alignas(16) Source {
    Real position[3];
    Real strengths[Pair::inputs];
  };

  static constexpr bool light = Pair::plain && Pair::inputs == 1;
  static constexpr int words = sizeof(Real) / 4;
  /// The most targets in a lane, and the sources that it takes at once. Longer formulas leave fewer
  /// registers.
  static constexpr int lane_targets =
      light ? tiles.pair_targets / words : std::clamp(16 / (words * Pair::outputs), 1, 4 / words);
  static constexpr int group = light ? 4 / words : Pair::inputs * words <= 2 && Pair::derivatives < 2 ? 2 : 1;
  static constexpr int capacity = light                  ? std::max(tiles.pair_sources / words, 128)
                                  : sizeof(Source) <= 48 ? 128
                                                         : 64;

  PairBlock block;  ///< Here it takes no registers from the pair loop.
  union {
    Source sources[capacity];
    /// Once the sources are spent. The odd length puts a lane's sums in different banks.
    Real sums[Pair::outputs * lane_targets][warp_size + 1];
  };
  int index[capacity];
  Real added_square;  ///< Of the softening. Like the block, it would take a register.
};

/// Up to 32 runs laid end to end, of which each lane holds one. None is empty.
class RunStream {
 public:
  template <class Work>
  FARFIELD_INLINE RunStream(const Work& work, const PairBlock& block, int64_t first_run) {
    const int64_t own = first_run + lane_in_warp();
    const Run run = own < block.last_run ? work.run(block, own).points : Run{};
    int end = run.size();
    FARFIELD_UNROLL
    for (int step = 1; step < warp_size; step *= 2) {
      const int before = __shfl_up_sync(whole_warp, end, step);
      if (lane_in_warp() >= step) end += before;
    }
    length_ = __shfl_sync(whole_warp, end, warp_size - 1);
    start_ = end - run.size();
    shift_ = run.begin - start_;
  }

  [[nodiscard]] FARFIELD_INLINE int length() const { return length_; }

  /// The source at place `first + lane`, if the stream is that long.
  [[nodiscard]] FARFIELD_INLINE int source_at(int first) const {
    const int ahead = start_ - first;
    const int earlier = __popc(__ballot_sync(whole_warp, ahead < 0));
    const unsigned starts = __reduce_or_sync(whole_warp, ahead >= 0 && ahead < warp_size ? 1U << ahead : 0U);
    const int run = earlier + __popc(starts << (warp_size - 1 - lane_in_warp())) - 1;
    return first + lane_in_warp() + __shfl_sync(whole_warp, shift_, run);
  }

 private:
  int start_;
  int shift_;  ///< From a place in the lane's run to its source.
  int length_;
};

/// A bit for each stretch of a tile's slots, set where a source may be close to a target.
struct Nearby {
  static constexpr int stretch = 16;
  unsigned stretches = 0;

  [[nodiscard]] FARFIELD_INLINE bool any_in(unsigned first, unsigned count) const {
    return (stretches & ((2U << (first + count - 1) / stretch) - 1)) >> first / stretch != 0;
  }
};

/// Fills the tile from the stream's `places`, and the rest of its `slots` with sources that add nothing.
template <class Pair, class Real, class Work>
FARFIELD_INLINE Nearby stage_sources(SourceTile<Pair, Real>& tile, const Work& work, const RunStream& stream,
                                     Run places, int slots) {
  using Tile = SourceTile<Pair, Real>;
  constexpr int together =
      sizeof(typename Tile::Source) == 16 ? 2 : 1;  // Loads in flight, against registers.
  static_assert(Tile::capacity <= 32 * Nearby::stretch);
  const Frame& frame = tile.block.source_frame;
  // The margin is for the rounding of both positions.
  const auto reach =
      static_cast<Real>(work.close_distance > 0 ? 1.001 * (work.target_reach + work.close_distance) : 0);
  unsigned nearby = 0;
  const double* strengths = work.strengths + tile.block.strength_shift;
  for (int first = 0; first < places.size(); first += together * warp_size) {
    int source[together];
    double position[together][3];
    double given[together][Pair::inputs];
    FARFIELD_UNROLL
    for (int step = 0; step < together; ++step) {
      source[step] = stream.source_at(places.begin + first + step * warp_size);
      if (first + step * warp_size + lane_in_warp() >= places.size()) continue;
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) position[step][axis] = work.sources.axis[axis][source[step]];
      FARFIELD_UNROLL
      for (int row = 0; row < Pair::inputs; ++row)
        given[step][row] = strengths[row * work.strength_stride + source[step]];
    }
    FARFIELD_UNROLL
    for (int step = 0; step < together; ++step) {
      const int slot = first + step * warp_size + lane_in_warp();
      if (slot >= places.size()) continue;
      const auto x = static_cast<Real>(frame.along(0)(position[step][0]));
      const auto y = static_cast<Real>(frame.along(1)(position[step][1]));
      const auto z = static_cast<Real>(frame.along(2)(position[step][2]));
      if (std::fabs(x) < reach && std::fabs(y) < reach && std::fabs(z) < reach)
        nearby |= 1U << slot / Nearby::stretch;
      typename Tile::Source staged{{x, y, z}, {}};
      FARFIELD_UNROLL
      for (int row = 0; row < Pair::inputs; ++row)
        staged.strengths[row] = static_cast<Real>(
            given[step][row] * tile.block.input_gain(row % Pair::channel_inputs, Pair::family));
      tile.sources[slot] = staged;
      tile.index[slot] = source[step];
    }
  }
  FARFIELD_ROLLED
  for (int slot = places.size() + lane_in_warp(); slot < slots; slot += warp_size) {
    tile.sources[slot] = {{far_away<Real>, far_away<Real>, far_away<Real>}, {}};
  }
  __syncwarp();
  return {__reduce_or_sync(whole_warp, nearby)};
}

}  // namespace farfield::FARFIELD_BACKEND
