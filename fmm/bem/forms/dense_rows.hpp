// The Gauss sums of all pairs of triangles, on any back end, a few test triangles at a time.
#pragma once

#include "fmm/bem/forms/blocks.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Each entry of a test triangle's blocks has a row, with a number for each triangle.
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
  double* blocks;
  double* rows;
  int first = 0;

  [[nodiscard]] FARFIELD_INLINE double* row_of(int element, int entry) const {
    return blocks + (int64_t{element} * integrals.block_size() + entry) * packs * wide_lanes;
  }
};

struct SumDenseBlocks : DenseTile {
  FARFIELD_INLINE void operator()(int index) const {
    const int element = index / packs;
    const int start = index % packs * wide_lanes;
    PairPack pack(integrals, panels[first + element], panels,
                  [&](int lane) { return std::min(start + lane, triangles - 1); });
    pack.add_gauss_sum(rule, rule, Wide{} + 1.0);
    Wide entries[bem::largest_block];
    pack.block(magnetic != nullptr ? magnetic[first + element] : 0, entries);
    for (int entry = 0; entry < integrals.block_size(); ++entry) {
      for (int lane = 0; lane < wide_lanes; ++lane)
        row_of(element, entry)[start + lane] = lane_of(entries[entry], lane);
    }
  }
};

/// Adds the local functions' columns into those of the trial space.
struct GatherDenseRows : DenseTile {
  static constexpr int stretch = Device::runs_behind ? 1 : 256;

  [[nodiscard]] constexpr int stretches() const { return divide_up(functions, stretch); }

  FARFIELD_INLINE void operator()(int index) const {
    const int row = index / stretches();
    const int begin = index % stretches() * stretch;
    const int parts = integrals.parts();
    const int64_t length = int64_t{packs} * wide_lanes;
    const double* own = blocks + row * length * integrals.columns() * parts;
    for (int function = begin; function < std::min(begin + stretch, functions); ++function) {
      for (int part = 0; part < parts; ++part) {
        double sum = 0;
        for (int place = share_begin[function]; place < share_begin[function + 1]; ++place)
          sum += shares[place].factor *
                 own[(shares[place].local * parts + part) * length + shares[place].element];
        rows[(int64_t{row} * functions + function) * parts + part] = sum;
      }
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
                 numbers[1].reserve(device, most * for_blocks),
                 numbers[2].reserve(device, most * for_rows)};
  std::vector<double> copied(Device::runs_behind ? most * for_rows : 0);
  for (; tile.first < triangles; tile.first += most) {
    const int count = std::min(most, triangles - tile.first);
    const GatherDenseRows gather{tile};
    device.for_each("dense blocks", {count * packs}, SumDenseBlocks{tile}, Weight::heavy);
    device.for_each("dense rows", {count * job.integrals.rows() * gather.stretches()}, gather, Weight::heavy);
    if (Device::runs_behind) device.copy(copied.data(), tile.rows, count * for_rows * sizeof(double));
    device.wait();
    job.take(tile.first, count, Device::runs_behind ? copied.data() : tile.rows);
  }
}

}  // namespace farfield::FARFIELD_BACKEND
