// The tiled direct sum. Each tile's sum is added to a double, so rounding does not grow with the sources.
#pragma once

#include <algorithm>

#include "fmm/engine/sum.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Every target against every source. An item is a tile of targets and a slice of the sources; each slice
/// has a field of its own.
struct DirectWork : PairArrays<double, double> {
  static constexpr bool even = true;

  Frame frame;
  int source_count = 0;
  Range target_range;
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
            {first, std::clamp(target_range.end(), first, first + tile_targets)},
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

/// Many slices are first added in bundles, so that no thread has a long loop.
inline void add_slices(Device& device, double* partial, int slices, int stride, double* field) {
  const int bundle = slices > 64 ? 32 : 1;
  const auto add_bundle = [=] FARFIELD_DEVICE(int index) {
    const int first = index / stride * bundle;
    double* values = partial + int64_t{first} * stride + index % stride;
    double total = 0;
    for (int slice = 0; slice < std::min(bundle, slices - first); ++slice)
      total += values[int64_t{slice} * stride];
    values[0] = total;
  };
  if (bundle > 1) device.for_each("add bundles", {divide_up(slices, bundle) * stride}, add_bundle);
  device.for_each("add slices", {stride}, [=] FARFIELD_DEVICE(int index) {
    double total = 0;
    for (int slice = 0; slice < slices; slice += bundle) total += partial[int64_t{slice} * stride + index];
    field[index] = total;
  });
}

class DirectSum {
 public:
  /// Sets the sum's field. Without a `close_distance`, the working precision must hold the positions exactly.
  /// If `used_targets` is given, the device has there how many of the targets to take.
  template <class Pair>
  void run(Device& device, const Sum& sum, const PairPrecision& precision,
           const int* used_targets = nullptr) {
    if (is_single(precision.accuracy)) {
      run_in<Pair, float>(device, sum, precision, used_targets);
    } else {
      run_in<Pair, double>(device, sum, precision, used_targets);
    }
  }

  template <class Pair, class Real>
  void run_in(Device& device, const Sum& sum, const PairPrecision& precision,
              const int* used_targets = nullptr) {
    const auto [accuracy, close_distance] = precision;
    if (sum.sources.count == 0 || sum.targets.count == 0) {
      device.clear(sum.field, int64_t{Pair::outputs} * sum.targets.count);
      return;
    }
    // A tile's pairs with itself are computed from both ends, so few targets get small tiles.
    const int tile_targets =
        sum.separate ? tuning.direct_targets
                     : std::min(round_up(divide_up(sum.targets.count, 32), 32), tuning.direct_targets);
    const int tile_count = divide_up(sum.targets.count, tile_targets);
    DirectWork work;
    work.sources = sum.sources.points;
    work.targets = sum.targets.points;
    work.charges = sum.charges;
    work.field_stride = sum.targets.count;
    // Where the frame rounds nothing, a pair is close only at the end of the number type's range.
    work.close_distance = std::max(close_distance, is_single(accuracy) ? 0x1p-36 : 0x1p-60);
    work.frame = sum.whole;
    work.source_count = sum.sources.count;
    work.target_range = {sum.targets.count, used_targets};
    work.tile_targets = tile_targets;
    work.slices = std::max(std::min({tuning.direct_blocks / tile_count, tuning.most_slices,
                                     sum.sources.count / tuning.least_slice}),
                           1);
    work.slice_stride = Pair::outputs * work.field_stride;
    work.mutual = tuning.pairs_once && !sum.separate && work.slices == 1;
    work.field = work.slices == 1 ? sum.field : partial_.reserve(device, work.slices * work.slice_stride);
    device.clear(work.field, work.slices * work.slice_stride);

    const double tiles_between_waits = tuning.pairs_between_waits / work.tile_targets / work.source_count;
    const int batch = static_cast<int>(
        std::min<double>(std::max<double>(tiles_between_waits, tuning.direct_blocks / 4.0), tile_count));
    for (; work.first_tile < tile_count; work.first_tile += batch) {
      if (work.first_tile > 0) device.wait();
      work.items = {std::min(batch, tile_count - work.first_tile) * work.slices};
      sum_pairs<Pair, Real>(device, "direct sum", work, accuracy);
    }
    if (work.slices > 1)
      add_slices(device, work.field, work.slices, static_cast<int>(work.slice_stride), sum.field);
  }

 private:
  Buffer<double> partial_;
};

}  // namespace farfield::FARFIELD_BACKEND
