// P2P on a GPU: shares the items among warps.
//
// Each warp works alone, and takes its next share from a counter. An item with many pairs is cut into several
// shares, each with some of its targets and all of its sources. So a result has one owner, and how it is
// summed does not depend on which warp that is.
#pragma once

#include <algorithm>

#include "kernels/cuda/device.cuh"
#include "kernels/cuda/warp_targets.cuh"

namespace farfield::FARFIELD_BACKEND {

/// Code for the older cards needs more registers.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
inline constexpr bool before_hopper = true;
#else
inline constexpr bool before_hopper = false;
#endif

/// Shares that keep a large card busy.
inline constexpr int ample_shares = 4096;

template <class Work>
struct SharesOf {
  Work work;

  FARFIELD_INLINE int operator()(int item) const {
    int64_t sources = 0;
    int targets = 0;
    for (int part = 0, parts = work.parts(item); part < parts; ++part) {
      const PairBlock block = work.block(item, part);
      targets = block.targets.size();
      for (int64_t run = block.first_run; run < block.last_run; ++run)
        sources += work.run(block, run).points.size();
    }
    if (sources == 0 || targets == 0) return 0;
    // A share has targets enough to repay staging its sources, unless the row is very long or the items few.
    const int64_t usual = std::max<int64_t>(tiles.share_pairs, warp_size * std::min<int64_t>(sources, 8192));
    const int64_t pairs =
        usual * std::clamp(work.items.end(), ample_shares / 8, +ample_shares) / ample_shares;
    return static_cast<int>(std::min<int64_t>(divide_up(sources * targets, pairs), targets));
  }
};

/// The last of `count` items whose bookmark is at most `share`. Each step looks at 32 of them.
FARFIELD_INLINE int item_with(const int* bookmarks, int count, int share) {
  int first = 0;
  while (count > 1) {
    const int step = divide_up(count, warp_size);
    const int offset = lane_in_warp() * step;
    const int passed =
        __popc(__ballot_sync(whole_warp, offset < count && bookmarks[first + offset] <= share)) - 1;
    first += passed * step;
    count = std::min(step, count - passed * step);
  }
  return first;
}

template <class Pair, class Real, class Work>
struct SumPairs : TaskShape {
  static constexpr int warps = threads / warp_size;
  using Tile = SourceTile<Pair, Real>;
  using Tiles = Tile[warps];
  static constexpr int blocks =
      !Tile::light ? (Tile::words * (Pair::inputs + Pair::outputs) <= 10 ? 3 : 2)
                   : tiles.pair_blocks - (sizeof(Real) == sizeof(float) && !before_hopper ? 0 : 1);
  static constexpr std::size_t shared_bytes = sizeof(Tiles);

  Work work;
  const int* bookmarks;  ///< Of each item's shares. Null where each is one share.
  int* next_share;

  FARFIELD_INLINE void operator()() const {
    Tile& tile = shared_memory<Tiles>()[warp_in_block()];
    const int items = work.items.end();
    const int shares = bookmarks != nullptr ? bookmarks[items] : items;
    for (;;) {
      const int share = __shfl_sync(whole_warp, lane_in_warp() == 0 ? atomicAdd(next_share, 1) : 0, 0);
      if (share >= shares) {
        if (share == shares + blocks_in_grid() * warps - 1 && lane_in_warp() == 0) *next_share = 0;
        return;
      }
      const int item = bookmarks != nullptr ? item_with(bookmarks, items, share) : share;
      const Run own =
          bookmarks != nullptr ? Run{bookmarks[item], bookmarks[item + 1]} : Run{share, share + 1};
      sum_share(tile, item, share - own.begin, own.size());
    }
  }

 private:
  FARFIELD_INLINE void sum_share(Tile& tile, int item, int share, int shares) const {
    for (int part = 0, parts = work.parts(item); part < parts; ++part) {
      __syncwarp();
      if (lane_in_warp() == 0) tile.block = work.block(item, part);
      __syncwarp();
      const int length =
          shares == 1 ? tile.block.targets.size() : divide_up(tile.block.targets.size(), shares);
      const int begin = tile.block.targets.begin + share * length;
      const int end = std::min(begin + length, tile.block.targets.end);
      constexpr int most = warp_size * Tile::lane_targets;
      for (int first = begin; first < end; first += most) sum_at(tile, {first, std::min(first + most, end)});
    }
  }

  FARFIELD_INLINE void sum_at(Tile& tile, Run targets) const {
    WarpTargets<Pair, Real, Work> mine(work, tile, targets);
    const int room = small_quotient(Tile::capacity, mine.stride()) * mine.stride();
    for (int64_t run = tile.block.first_run; run < tile.block.last_run; run += warp_size) {
      const RunStream stream(work, tile.block, run);
      for (int first = 0; first < stream.length(); first += room) {
        const Run places{first, std::min(first + room, stream.length())};
        const int slots = small_quotient(places.size() + mine.stride() - 1, mine.stride()) * mine.stride();
        mine.add_tile(slots, stage_sources(tile, work, stream, places, slots));
      }
    }
    mine.deliver();
  }
};

/// From `first_set` on, as many sets at once as `Pair` takes, while there are that many. Returns the next
/// set.
template <class Pair, class Real, class Work>
int launch_sets(Device& device, const char* name, const Work& work, const int* bookmarks, int first_set) {
  using Task = SumPairs<Pair, Real, Work>;
  int blocks = Task::blocks * device.multiprocessors();
  if (work.is_even()) blocks = std::min(blocks, divide_up(work.items.limit, Task::warps));
  for (; first_set + Pair::sets <= work.sets; first_set += Pair::sets) {
    Work own = work;
    own.strengths += work.strength_stride * first_set * Pair::inputs / Pair::sets;
    own.field += work.field_stride * first_set * Pair::outputs / Pair::sets;
    device.launch(name, blocks, Task{{}, own, bookmarks, device.counter()});
  }
  return first_set;
}

/// The hardware's `1 / sqrt` is good to rounding at any distance, so only the precision matters here.
template <class Pair, class Real, class Work>
void sum_pairs(Device& device, const char* name, const Work& work, Accuracy /*accuracy*/) {
  int* bookmarks = nullptr;
  if (!work.is_even()) {
    bookmarks = device.pair_shares.reserve(device, work.items.limit + 1);
    device.scan("share pairs", work.items, SharesOf<Work>{work}, bookmarks);
  }
  int set = 0;
  // With more rows than these, the terms cost more than the factors that the sets would share.
  if constexpr (Pair::derivatives == 0) {
    set = launch_sets<typename Pair::template InSets<4>, Real>(device, name, work, bookmarks, set);
  }
  launch_sets<Pair, Real>(device, name, work, bookmarks, set);
}

}  // namespace farfield::FARFIELD_BACKEND
