// The tiled direct sum. Each tile's sum is added to a double, so rounding does not grow with the sources.
#pragma once

#include <algorithm>

#include "fmm/engine/sum.hpp"

namespace farfield::FARFIELD_BACKEND {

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
  void run(Device& device, const Sum& sum, const PairPrecision& precision,
           const int* used_targets = nullptr) {
    run_loop(device, sum, sum.field_loop(), sum.pair_work(), sum.layout.output_rows(), precision,
             used_targets);
  }

  /// The same with any loop, which sets so many rows.
  void run_loop(Device& device, const Sum& sum, PairLoop loop, PairWork work, int rows,
                const PairPrecision& precision, const int* used_targets = nullptr) {
    const auto [accuracy, close_distance] = precision;
    if (sum.sources.count == 0 || sum.targets.count == 0) {
      device.clear(sum.field, int64_t{rows} * sum.targets.count);
      return;
    }
    // A tile's pairs with itself are computed from both ends, so few targets get small tiles.
    const int tile_targets =
        sum.separate ? tuning.direct_targets
                     : std::min(round_up(divide_up(sum.targets.count, 32), 32), tuning.direct_targets);
    const int tile_count = divide_up(sum.targets.count, tile_targets);
    const int slices = std::max(std::min({tuning.direct_blocks / tile_count, tuning.most_slices,
                                          sum.sources.count / tuning.least_slice}),
                                1);
    const int64_t stride = rows * work.field_stride;
    // Where the frame rounds nothing, a pair is close only at the end of the number type's range.
    const double in_range = !is_single(accuracy) ? 0x1p-60 : sum.layout.derivatives() < 2 ? 0x1p-36 : 0x1p-24;
    work.close_distance = std::max(close_distance, in_range);
    work.tiling = {sum.whole, sum.sources.count, {sum.targets.count, used_targets}, tile_targets, 0, slices,
                   stride};
    work.mutual = tuning.pairs_once && !sum.separate && slices == 1;
    work.field = slices == 1 ? sum.field : partial_.reserve(device, slices * stride);
    device.clear(work.field, slices * stride);

    const double tiles_between_waits =
        tuning.pairs_between_waits / sum.pair_cost() / tile_targets / sum.sources.count;
    const int batch = static_cast<int>(
        std::min<double>(std::max<double>(tiles_between_waits, tuning.direct_blocks / 4.0), tile_count));
    for (int& first = work.tiling.first_tile; first < tile_count; first += batch) {
      if (first > 0) device.wait();
      work.items = {std::min(batch, tile_count - first) * slices};
      loop(device, "direct sum", work, accuracy);
    }
    if (slices > 1) add_slices(device, work.field, slices, static_cast<int>(stride), sum.field);
  }

 private:
  Buffer<double> partial_;
};

}  // namespace farfield::FARFIELD_BACKEND
