// Batched matrix products on tensor cores, owned by the target.
//
// A warp takes 16 targets and a layer of their columns, and goes through that layer's tiles. Each lane reads
// its part of the sources straight into registers, and mixes their images there. The variant for a parity is
// then the left factor for the layer's strip of that parity.
#pragma once

#include <algorithm>
#include <type_traits>

#include "kernels/accuracy.hpp"
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/fragments.cuh"
#include "kernels/product_work.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
inline constexpr TableShape table_shape{tile_strip_width, row_alignment, true};

inline constexpr int product_rows = 16;

/// A lane's inputs of one row or column of a tile, read in one instruction.
template <class Real>
struct alignas(16) LaneInputs {
  static constexpr int count = tile_inputs<Real> / 4;
  Real values[count];
};

/// A warp's sums for its targets, two rows in each lane.
template <class Multiplier, class Work>
class WarpProduct {
 public:
  using Real = typename Multiplier::Real;
  /// For each half of the targets, which is one group of eight or eight groups of one.
  struct Table {
    unsigned starts[2][216];  ///< For each group and cell, where the source's row starts, in chunks.
    int targets[2][8];
  };

  FARFIELD_INLINE WarpProduct(const Work& work, Table& table, Run groups) : work_(work), table_(table) {
    const int cells = work.table.cells;
    const bool siblings = work.table.octants == 8;
    const int half_groups = siblings ? 1 : 8;
    octant_ = siblings ? lane_in_warp() / 4 : 0;
    first_cell_ = siblings ? 0 : lane_in_warp() / 4 * cells;
    FARFIELD_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int first = groups.begin + half * half_groups;
      for (int start = 0; start < half_groups * cells; start += warp_size) {
        const int index = std::min(start + lane_in_warp(), half_groups * cells - 1);
        const int group = small_quotient(index, cells);
        const int source =
            first + group < groups.end ? work.source(first + group, index - group * cells) : -1;
        if (index == start + lane_in_warp())
          table.starts[half][index] = start_of(source < 0 ? work.zero_source : source);
      }
      const int group = first + (siblings ? 0 : lane_in_warp() / 4);
      if (lane_in_warp() % 4 == 0)
        table.targets[half][lane_in_warp() / 4] = group < groups.end ? work.target(group, octant_) : -1;
    }
    __syncwarp();
  }

  FARFIELD_INLINE void add_tiles(Run listed) {
    if (listed.size() == 0) return;
    Heading heading = heading_of(listed.begin);
    for (Run left = listed; left.size() > 0; ++left.begin) {
      // clang-format off
      switch (__shfl_sync(whole_warp, heading.mirrors, 0)) {
        case 0: add_tile<0>(left, heading); break;
        case 1: add_tile<1>(left, heading); break;
        case 2: add_tile<2>(left, heading); break;
        case 3: add_tile<3>(left, heading); break;
        case 4: add_tile<4>(left, heading); break;
        case 5: add_tile<5>(left, heading); break;
        case 6: add_tile<6>(left, heading); break;
        default: add_tile<7>(left, heading);
      }
      // clang-format on
    }
  }

  FARFIELD_INLINE void deliver(int layer) {
    const Column* listed = work_.table.columns + layer * layer_columns + 2 * (lane_in_warp() % 4);
    Fragments<Column, 2> columns;
    for_fragments<2>(
        [&](int strip, int index) { columns[strip][index] = listed[strip * tile_strip_width + index]; });
    const int targets[] = {target(0), target(1)};
    const auto row = [&](int half) {
      return work_.targets + int64_t{std::max(targets[half], 0)} * work_.target_stride;
    };
    const auto used = [&](int strip, int index) {
      return (columns[strip][index % 2].output | targets[index / 2]) >= 0;
    };
    // The reads have a loop of their own, so that they all wait for memory together.
    Fragments<Real, 4> before = {};
    for_fragments<4>([&](int strip, int index) {
      if (used(strip, index)) before[strip][index] = row(index / 2)[columns[strip][index % 2].output];
    });
    for_fragments<4>([&](int strip, int index) {
      const Column column = columns[strip][index % 2];
      const Real sum =
          reflection_sign(column.parity, octant_) < 0 ? -sums_[strip][index] : sums_[strip][index];
      if (used(strip, index)) row(index / 2)[column.output] = before[strip][index] + sum;
    });
  }

 private:
  using Inputs = LaneInputs<Real>;
  using Images = Inputs[8][2];

  /// The inputs of one tile, in a row.
  using Chunk = Inputs[4];

  /// A lane's part of a tile's record.
  struct Heading {
    std::uint64_t cells;
    unsigned parities;
    int first_input;
    int mirrors;
  };

  [[nodiscard]] FARFIELD_INLINE Heading heading_of(int index) const {
    const Tile& tile = work_.table.tiles[index];
    return {tile.cells[octant_], tile.parities[lane_in_warp() % 4], tile.first_input, tile.mirrors};
  }

  [[nodiscard]] FARFIELD_INLINE int target(int half) const {
    return table_.targets[half][lane_in_warp() / 4];
  }

  [[nodiscard]] FARFIELD_INLINE unsigned start_of(int row) const {
    return row * (static_cast<unsigned>(work_.source_stride) / tile_inputs<Real>);
  }

  /// Adds the first of the tiles that are `left`, and moves `heading` on to the next.
  template <int Mirrors>
  FARFIELD_INLINE void add_tile(Run left, Heading& heading) {
    Images images;
    const bool any = load<Mirrors>(heading, images);
    const unsigned parities = heading.parities;
    heading = heading_of(std::min(left.begin + 1, left.end - 1));
    if (!any) return;
    mix<Mirrors>(parities, images);
    const auto* values =
        reinterpret_cast<const Inputs*>(work_.table.values) + int64_t{left.begin} * layer_strips * warp_size;
    Inputs columns[layer_strips];
    FARFIELD_UNROLL
    for (int strip = 0; strip < layer_strips; ++strip)
      columns[strip] = values[strip * warp_size + lane_in_warp()];
    FARFIELD_UNROLL
    for (int first = 0; first < Inputs::count; first += 2) {
      Fragments<Real, 4> rows;
      Fragments<Real, 2> matrix;
      for_fragments<4>([&](int strip, int index) {
        rows[strip][index] = images[strip & Mirrors][index % 2].values[first + index / 2];
      });
      for_fragments<2>(
          [&](int strip, int index) { matrix[strip][index] = columns[strip].values[first + index]; });
      Multiplier::add(sums_, rows, matrix);
    }
  }

  /// Returns whether any of the warp's targets has a source.
  template <int Mirrors>
  FARFIELD_INLINE bool load(const Heading& heading, Images& images) const {
    const auto* chunks = reinterpret_cast<const Chunk*>(work_.sources + heading.first_input +
                                                        lane_in_warp() % 4 * Inputs::count);
    const unsigned zeros = start_of(work_.zero_source);
    unsigned least[2] = {zeros, zeros};
    for_fragments<2>([&](int reflection, int half) {
      if ((reflection & ~Mirrors) != 0) return;
      const unsigned start =
          table_.starts[half][first_cell_ + (static_cast<unsigned>(heading.cells >> 8 * reflection) & 255)];
      least[half] = std::min(least[half], start);
      images[reflection][half] = chunks[start][0];
    });
    return any_lane((target(0) >= 0 && least[0] < zeros) || (target(1) >= 0 && least[1] < zeros));
  }

  /// From images to variants, in place.
  template <int Mirrors>
  FARFIELD_INLINE void mix(unsigned parities, Images& images) const {
    const unsigned odd_axes = parities & 0x01010101U * octant_;
    const unsigned negated = odd_axes ^ odd_axes >> 1 ^ odd_axes >> 2;
    FARFIELD_UNROLL
    for (int input = 0; input < Inputs::count; ++input) {
      const auto sign_at = [&](unsigned bits, int bit) {
        return (bits & bit << 8 * input) != 0 ? Real{-1} : Real{1};
      };
      const Real own_sign = sign_at(negated, 1);
      for_fragments<2>([&](int reflection, int half) {
        if ((reflection & ~Mirrors) == 0) images[reflection][half].values[input] *= own_sign;
      });
      FARFIELD_UNROLL
      for (int axis = 1; axis < 8; axis *= 2) {
        const Real sign = sign_at(parities, axis);
        for_fragments<2>([&](int reflection, int half) {
          if ((Mirrors & axis) == 0 || (reflection & (axis | ~Mirrors)) != 0) return;
          Real& plain = images[reflection][half].values[input];
          Real& mirrored = images[reflection | axis][half].values[input];
          const Real odd = plain - sign * mirrored;
          plain += sign * mirrored;
          mirrored = odd;
        });
      }
    }
  }

  const Work& work_;
  Table& table_;
  int octant_;
  int first_cell_;  ///< Of this lane's groups.
  Fragments<Real, 4> sums_ = {};
};

/// The grid's second dimension is the layer.
template <class Multiplier, class Work>
struct AddProducts {
  using Product = WarpProduct<Multiplier, Work>;
  using Tables = typename Product::Table[tiles.product_warps];
  static constexpr int threads = tiles.product_warps * warp_size;
  static constexpr int blocks = tiles.product_blocks - (std::is_same_v<Multiplier, Tf32> ? 0 : 1);
  static constexpr std::size_t shared_bytes = sizeof(Tables);

  Work work;

  FARFIELD_INLINE void operator()() const {
    const int layer = static_cast<int>(blockIdx.y);
    const int warp = warp_in_block();
    const int step = work.table.octants == 8 ? product_rows / 8 : product_rows;
    const int first = work.groups.begin() + step * (block_in_grid() * tiles.product_warps + warp);
    const Run groups{first, std::min(first + step, work.groups.end())};
    if (groups.size() <= 0) return;
    Product product(work, shared_memory<Tables>()[warp], groups);
    product.add_tiles({work.table.layer_begin[layer], work.table.layer_begin[layer + 1]});
    product.deliver(layer);
  }
};

template <class Real, class Work>
void add_products(Device& device, const char* name, const Work& work, Accuracy accuracy) {
  const int blocks = divide_up(work.groups.limit, tiles.product_warps * product_rows / work.table.octants);
  const dim3 grid(blocks, work.table.column_count / layer_columns);
  if constexpr (sizeof(Real) == sizeof(double)) {
    if (device.has_fast_doubles()) return device.launch(name, grid, AddProducts<Fp64, Work>{work});
    device.launch(name, grid, AddProducts<PlainFp64, Work>{work});
  } else {
    if (accuracy == Accuracy::rough) return device.launch(name, grid, AddProducts<Tf32, Work>{work});
    device.launch(name, grid, AddProducts<SplitTf32, Work>{work});
  }
}

}  // namespace farfield::FARFIELD_BACKEND
