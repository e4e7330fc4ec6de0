// The Gauss sums of all pairs of triangles, on any back end, a few test triangles at a time.
#pragma once

#include "fmm/bem/forms/blocks.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Some test triangles, and their blocks with every triangle.
struct DenseTile {
  bem::Integrals integrals;
  const bem::Panel* panels;
  const double* magnetic;
  RuleView rule;
  const int* share_begin;
  const bem::Share* shares;
  int triangles;
  int packs;
  int functions;
  int size;  ///< Of a block.
  double* blocks;
  double* rows;
  int first = 0;
  int count = 0;

  /// An entry of the blocks of a pack of triangles. What a CPU thread writes is adjacent, and so is what
  /// neighbouring GPU threads do.
  [[nodiscard]] FARFIELD_INLINE int64_t place_of(int pack, int entry) const {
    return Device::runs_behind ? int64_t{entry} * packs + pack
                               : (int64_t{pack} * count * size + entry) * wide_lanes;
  }
};

/// A CPU thread keeps its pack of triangles for all the tile's elements.
struct SumDenseBlocks : DenseTile {
  [[nodiscard]] constexpr int items() const { return Device::runs_behind ? count * packs : packs; }

  FARFIELD_INLINE void operator()(int index) const {
    const int start = index % packs * wide_lanes;
    PairPack pack(integrals, panels, [&](int lane) { return std::min(start + lane, triangles - 1); });
    for (int element = index / packs; element < (Device::runs_behind ? index / packs + 1 : count);
         ++element) {
      pack.start(panels[first + element]);
      pack.add_gauss_sum(rule, rule, Wide{} + 1.0);
      Wide entries[bem::largest_block];
      pack.block(magnetic != nullptr ? magnetic[first + element] : 0, entries);
      for (int entry = 0; entry < size; ++entry)
        *reinterpret_cast<Wide*>(blocks + place_of(index % packs, element * size + entry)) = entries[entry];
    }
  }
};

/// Adds the local functions' columns into those of the trial space.
struct GatherDenseRows : DenseTile {
  static constexpr int stretch = Device::runs_behind ? 1 : 512;

  [[nodiscard]] constexpr int stretches() const { return divide_up(functions, stretch); }
  [[nodiscard]] constexpr int items() const { return count * stretches(); }

  FARFIELD_INLINE void operator()(int index) const {
    const int numbers = integrals.rows() * integrals.parts();
    if (numbers <= 2) return numbers == 1 ? gather<1, 1>(index, 0) : gather<1, 2>(index, 0);
    for (int row = 0; row < integrals.rows(); row += 3)
      integrals.parts() == 1 ? gather<3, 1>(index, row) : gather<3, 2>(index, row);
  }

 private:
  template <int Rows, int Parts>
  FARFIELD_INLINE void gather(int index, int first_row) const {
    const int row = index / stretches() * integrals.rows() + first_row;
    const int row_length = integrals.columns() * Parts;
    const int begin = index % stretches() * stretch;
    for (int function = begin; function < std::min(begin + stretch, functions); ++function) {
      double sums[Rows * Parts] = {};
      for (int place = share_begin[function]; place < share_begin[function + 1]; ++place) {
        const bem::Share share = shares[place];
        const auto triangle = static_cast<unsigned>(share.element);
        const double* own = blocks + place_of(triangle / wide_lanes, row * row_length + share.local * Parts) +
                            triangle % wide_lanes;
        FARFIELD_UNROLL
        for (int number = 0; number < Rows * Parts; ++number)
          sums[number] += share.factor * own[place_of(0, number / Parts * row_length + number % Parts)];
      }
      FARFIELD_UNROLL
      for (int number = 0; number < Rows * Parts; ++number)
        rows[((int64_t{row} + number / Parts) * functions + function) * Parts + number % Parts] =
            sums[number];
    }
  }
};

template <class T>
const T* upload_span(Device& device, Buffer<T>& buffer, std::span<const T> values) {
  return values.empty() ? nullptr : upload(device, buffer, std::vector<T>(values.begin(), values.end()));
}

inline void sum_dense_rows(const DeviceSettings& settings, const bem::DenseJob& job) {
  Device device(settings);
  const Device::Scope scope(device, "farfield dense");
  Buffer<bem::Panel> panels;
  Buffer<bem::TriangleRule::Node> nodes;
  Buffer<int> share_begin;
  Buffer<bem::Share> shares;
  Buffer<double> numbers[3];
  const auto triangles = static_cast<int>(job.panels.size());
  const auto functions = static_cast<int>(job.share_begin.size()) - 1;
  const int packs = divide_up(triangles, wide_lanes);
  const int64_t for_blocks = int64_t{packs} * wide_lanes * job.integrals.block_size();
  const int64_t for_rows = int64_t{functions} * job.integrals.rows() * job.integrals.parts();
  // A GPU wants many threads, and a CPU its cache.
  const auto most = static_cast<int>(
      std::clamp<int64_t>((1 << (Device::runs_behind ? 25 : 19)) / for_blocks, 1, triangles));
  DenseTile tile{job.integrals,
                 upload_span(device, panels, job.panels),
                 upload_span(device, numbers[0], job.magnetic),
                 {upload_span(device, nodes, job.nodes), static_cast<int>(job.nodes.size())},
                 upload_span(device, share_begin, job.share_begin),
                 upload_span(device, shares, job.shares),
                 triangles,
                 packs,
                 functions,
                 job.integrals.block_size(),
                 numbers[1].reserve(device, most * for_blocks),
                 numbers[2].reserve(device, most * for_rows)};
  std::vector<double> copied(Device::runs_behind ? most * for_rows : 0);
  for (; tile.first < triangles; tile.first += most) {
    const int count = tile.count = std::min(most, triangles - tile.first);
    device.for_each("dense blocks", {SumDenseBlocks{tile}.items()}, SumDenseBlocks{tile}, Weight::heavy);
    device.for_each("dense rows", {GatherDenseRows{tile}.items()}, GatherDenseRows{tile}, Weight::heavy);
    if (Device::runs_behind) device.copy(copied.data(), tile.rows, count * for_rows * sizeof(double));
    device.wait();
    job.take(tile.first, count, Device::runs_behind ? copied.data() : tile.rows);
  }
}

}  // namespace farfield::FARFIELD_BACKEND
