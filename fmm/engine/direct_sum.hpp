// The tiled direct sum. Each tile's sum is added to a double, so rounding does not grow with the sources.
#pragma once

#include <algorithm>

#include "fmm/engine/sum.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Every target against every source. An item is a tile of targets and a slice of the sources; each slice
/// has a field of its own.
struct DirectWork : PairArrays<double, double> {
  Frame frame;
  int source_count = 0;
  int target_count = 0;
  int tile_targets = 0;
  int first_tile = 0;
  int slices = 1;
  int64_t slice_stride = 0;

  [[nodiscard]] FARFIELD_INLINE int parts(int /*item*/) const { return 1; }

  [[nodiscard]] FARFIELD_INLINE PairBlock block(int item, int /*part*/) const {
    const int first = (first_tile + item / slices) * tile_targets;
    const int slice = item % slices;
    const int runs = mutual ? 3 : 1;
    return {frame,
            frame,
            {first, std::min(first + tile_targets, target_count)},
            slice,
            slice + runs,
            0,
            slice * slice_stride};
  }

  [[nodiscard]] FARFIELD_INLINE SourceRun run(const PairBlock& block, int64_t index) const {
    if (!mutual) return {part_of(source_count, static_cast<int>(index), slices)};
    if (index == 0) return {{0, block.targets.begin}, Role::follows};
    return index == 1 ? SourceRun{block.targets, Role::own}
                      : SourceRun{{block.targets.end, source_count}, Role::leads};
  }
};

inline void add_slices(Device& device, const double* partial, int slices, int64_t stride, double* field) {
  device.for_each("add slices", {static_cast<int>(stride)}, [=] FARFIELD_DEVICE(int index) {
    double total = 0;
    for (int slice = 0; slice < slices; ++slice) total += partial[slice * stride + index];
    field[index] = total;
  });
}

class DirectSum {
 public:
  /// Sets the sum's field. Without a `close_distance`, the working precision must hold the positions exactly.
  template <class Pair>
  void run(Device& device, const Sum& sum, const PairPrecision& precision) {
    if (is_single(precision.accuracy)) {
      run_in<Pair, float>(device, sum, precision);
    } else {
      run_in<Pair, double>(device, sum, precision);
    }
  }

  template <class Pair, class Real>
  void run_in(Device& device, const Sum& sum, const PairPrecision& precision) {
    const auto [accuracy, close_distance] = precision;
    if (sum.sources.count == 0 || sum.targets.count == 0) {
      device.clear(sum.field, int64_t{Pair::outputs} * sum.targets.count);
      return;
    }
    // Shorter slices would spend more on their own fields than they gain in parallel work.
    constexpr int least_slice = 4096;
    // A tile's pairs with itself are computed from both ends, so few targets get small tiles.
    const int tile_targets =
        sum.separate ? tuning.direct_targets
                     : std::min(round_up(divide_up(sum.targets.count, 32), 32), tuning.direct_targets);
    const int tiles = divide_up(sum.targets.count, tile_targets);
    DirectWork work;
    work.sources = sum.sources.points;
    work.targets = sum.targets.points;
    work.charges = sum.charges;
    work.field_stride = sum.targets.count;
    // Where the frame rounds nothing, a pair is close only at the end of the number type's range.
    work.close_distance = std::max(close_distance, is_single(accuracy) ? 0x1p-36 : 0x1p-60);
    work.frame = sum.whole;
    work.source_count = sum.sources.count;
    work.target_count = sum.targets.count;
    work.tile_targets = tile_targets;
    work.slices = std::max(std::min(tuning.direct_blocks / tiles, sum.sources.count / least_slice), 1);
    work.slice_stride = Pair::outputs * work.field_stride;
    work.mutual = !sum.separate && work.slices == 1;
    work.field = work.slices == 1 ? sum.field : partial_.reserve(device, work.slices * work.slice_stride);
    device.clear(work.field, work.slices * work.slice_stride);

    const double tiles_between_waits = tuning.pairs_between_waits / work.tile_targets / work.source_count;
    const int batch = static_cast<int>(
        std::min<double>(std::max<double>(tiles_between_waits, tuning.direct_blocks / 4.0), tiles));
    for (; work.first_tile < tiles; work.first_tile += batch) {
      if (work.first_tile > 0) device.wait();
      work.items = std::min(batch, tiles - work.first_tile) * work.slices;
      sum_pairs<Pair, Real>(device, "direct sum", work, accuracy);
    }
    if (work.slices > 1) add_slices(device, work.field, work.slices, work.slice_stride, sum.field);
  }

 private:
  Buffer<double> partial_;
};

}  // namespace farfield::FARFIELD_BACKEND
