// Batched matrix products on a GPU, owned by the target.
//
// A thread block takes a tile of targets. For each term its threads mix the tile's sources into shared
// memory; then each thread runs down one column, and keeps that column's sums for the whole tile in
// registers.
#pragma once

#include <algorithm>

#include "kernels/cuda/device.cuh"
#include "kernels/product_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Terms short enough for eight variants of a tile to fit in shared memory.
inline constexpr TableShape gpu_table_shape{8, 32};
template <class Real>
inline constexpr TableShape table_shape = gpu_table_shape;

inline constexpr int product_tile = 16;
inline constexpr int product_threads = 256;

template <class Real>
struct ProductShared {
  /// The padding spreads a warp's writes over the banks, and keeps 16-byte reads aligned.
  alignas(16) Real mixed[8][gpu_table_shape.term_inputs][product_tile + 16 / sizeof(Real)];
  int targets[product_tile];
};

/// Mixes one input of the sources of the tile's target `slot`. Returns whether it has any.
template <int Images, class Real, class Work>
FARFIELD_INLINE bool mix_input(const Work& work, const Term& term, int group, int octant, int slot,
                               int input) {
  auto& shared = shared_memory<ProductShared<Real>>();
  const int index = term.first_input + input;
  Real values[Images] = {};
  bool any = false;
  FARFIELD_UNROLL
  for (int image = 0; image < Images; ++image) {
    const int source = shared.targets[slot] < 0 ? -1 : work.source(group, term.cells[octant][image]);
    if (source < 0) continue;
    any = true;
    values[image] = work.sources[int64_t{source} * work.source_stride + index] *
                    work.table.signs[(term.reflections[image] ^ octant) * work.table.sign_stride + index];
  }
  mix_images(values);
  FARFIELD_UNROLL
  for (int variant = 0; variant < Images; ++variant) shared.mixed[variant][input][slot] = values[variant];
  return any;
}

/// Returns whether this thread met a source.
template <class Real, class Work>
FARFIELD_INLINE bool mix_tile(const Work& work, const Term& term, int first_group) {
  bool any = false;
  for (int item = thread_in_block(); item < product_tile * term.inputs;
       item += static_cast<int>(blockDim.x)) {
    const int slot = item / term.inputs;
    const int input = item % term.inputs;
    const int group = first_group + slot / work.table.octants;
    const int octant = slot % work.table.octants;
    any |= term.images == 1   ? mix_input<1, Real>(work, term, group, octant, slot, input)
           : term.images == 2 ? mix_input<2, Real>(work, term, group, octant, slot, input)
           : term.images == 4 ? mix_input<4, Real>(work, term, group, octant, slot, input)
                              : mix_input<8, Real>(work, term, group, octant, slot, input);
  }
  return any;
}

template <class Real>
FARFIELD_INLINE void add_column(const TableView<Real>& table, int term, int column,
                                Real (&total)[product_tile]) {
  constexpr int width = gpu_table_shape.strip_width;
  const auto& shared = shared_memory<ProductShared<Real>>();
  const Strip strip = table.strips[(term * table.column_count + column) / width];
  // Double precision has digits to spare, and not the registers for a second set of sums.
  constexpr bool apart = sizeof(Real) == sizeof(float);
  Real sum[product_tile];
  FARFIELD_UNROLL
  for (int slot = 0; slot < product_tile; ++slot) sum[slot] = apart ? 0 : total[slot];
  for (int row = strip.first_row; row < strip.first_row + strip.rows; ++row) {
    const Real value = table.values[int64_t{row} * width + column % width];
    const Real* coefficients = shared.mixed[strip.variant][table.inputs[row]];
    FARFIELD_UNROLL
    for (int slot = 0; slot < product_tile; ++slot) sum[slot] += value * coefficients[slot];
  }
  FARFIELD_UNROLL
  for (int slot = 0; slot < product_tile; ++slot) total[slot] = apart ? total[slot] + sum[slot] : sum[slot];
}

template <class Real, class Work>
__global__ void __launch_bounds__(product_threads, 2) product_kernel(Work work) {
  auto& shared = shared_memory<ProductShared<Real>>();
  const TableView<Real>& table = work.table;
  const int end = work.groups.end();
  const int tile_groups = product_tile / table.octants;
  const int column = static_cast<int>(blockIdx.y * blockDim.x) + thread_in_block();
  for (int first = work.groups.begin() + static_cast<int>(blockIdx.x) * tile_groups; first < end;
       first += static_cast<int>(gridDim.x) * tile_groups) {
    if (const int slot = thread_in_block(); slot < product_tile) {
      const int group = first + slot / table.octants;
      shared.targets[slot] = group < end ? work.target(group, slot % table.octants) : -1;
    }
    __syncthreads();
    Real total[product_tile] = {};
    for (int term = 0; term < table.term_count; ++term) {
      const bool any = __syncthreads_or(mix_tile<Real>(work, table.terms[term], first)) != 0;
      if (any && column < table.column_count) add_column(table, term, column, total);
      __syncthreads();
    }
    const Column own = column < table.column_count ? table.columns[column] : Column{};
    FARFIELD_UNROLL
    for (int slot = 0; slot < product_tile; ++slot) {
      if (own.output < 0 || shared.targets[slot] < 0) continue;
      work.targets[int64_t{shared.targets[slot]} * work.target_stride + own.output] +=
          static_cast<Real>(reflection_sign(own.parity, slot % table.octants)) * total[slot];
    }
    __syncthreads();
  }
}

template <class Real, class Work>
void add_products(Device& device, const char* name, const Work& work) {
  const int tiles = device.looping_blocks(divide_up(work.groups.limit, product_tile / work.table.octants));
  const int layers = divide_up(work.table.column_count, product_threads);
  const int threads = round_up(divide_up(work.table.column_count, layers), warp_size);
  device.launch(name, product_kernel<Real, Work>, dim3(tiles, layers), threads, sizeof(ProductShared<Real>),
                work);
}

}  // namespace farfield::FARFIELD_BACKEND
