// A warp's tile of sources in shared memory, and the stream of runs that fills it.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/cuda/threads.cuh"
#include "kernels/cuda/tiles.cuh"
#include "kernels/pair_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The most targets in a lane.
template <class Real>
inline constexpr int lane_targets = tiles.pair_targets * int{sizeof(float)} / int{sizeof(Real)};

template <class Real>
inline constexpr int tile_sources =
    std::max(tiles.pair_sources * int{sizeof(float)} / int{sizeof(Real)}, 128);

/// Beyond any point, with a square that is still finite.
template <class Real>
inline constexpr auto far_away = static_cast<Real>(sizeof(Real) == sizeof(float) ? 1e18 : 1e150);

/// In the block's frame, and read in one instruction.
template <class Real>
struct alignas(16) StagedSource {
  Real position[3];
  Real charge;
};

template <class Real>
struct SourceTile {
  PairBlock block;  ///< Here it takes no registers from the pair loop.
  union {
    StagedSource<Real> sources[tile_sources<Real>];
    /// Once the sources are spent. The odd length puts a lane's sums in different banks.
    Real sums[4 * lane_targets<Real>][warp_size + 1];
  };
  int index[tile_sources<Real>];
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
template <class Real, class Work>
FARFIELD_INLINE Nearby stage_sources(SourceTile<Real>& tile, const Work& work, const RunStream& stream,
                                     Run places, int slots) {
  constexpr int together = sizeof(Real) == sizeof(float) ? 2 : 1;  // Loads in flight, against registers.
  static_assert(tile_sources<Real> <= 32 * Nearby::stretch);
  const Frame& frame = tile.block.source_frame;
  // The margin is for the rounding of both positions.
  const auto reach =
      static_cast<Real>(work.close_distance > 0 ? 1.001 * (work.target_reach + work.close_distance) : 0);
  unsigned nearby = 0;
  const auto* charges = work.charges + tile.block.charge_shift;
  for (int first = 0; first < places.size(); first += together * warp_size) {
    int source[together];
    double position[together][3];
    double charge[together];
    FARFIELD_UNROLL
    for (int step = 0; step < together; ++step) {
      source[step] = stream.source_at(places.begin + first + step * warp_size);
      if (first + step * warp_size + lane_in_warp() >= places.size()) continue;
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) position[step][axis] = work.sources.axis[axis][source[step]];
      charge[step] = charges[source[step]];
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
      tile.sources[slot] = {{x, y, z}, static_cast<Real>(charge[step])};
      tile.index[slot] = source[step];
    }
  }
  FARFIELD_ROLLED
  for (int slot = places.size() + lane_in_warp(); slot < slots; slot += warp_size) {
    tile.sources[slot] = {{far_away<Real>, far_away<Real>, far_away<Real>}, 0};
  }
  __syncwarp();
  return {__reduce_or_sync(whole_warp, nearby)};
}

}  // namespace farfield::FARFIELD_BACKEND
