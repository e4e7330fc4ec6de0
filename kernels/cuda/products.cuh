// Batched matrix products on a GPU, owned by the target.
//
// A thread block takes the same octant of 32 groups, one for each lane, so every term applies to all its
// targets and a warp reads each matrix entry once. The first factors are cut into strips of columns, which
// the warps take in turn, whatever term they belong to. Once each has put its strip's product in shared
// memory, the warps share out the targets' columns and apply the second factors.
#pragma once

#include <algorithm>

#include "kernels/cuda/device.cuh"
#include "kernels/product_work.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr int product_warps = 8;
inline constexpr int product_threads = product_warps * warp_size;

/// Four numbers, loaded as one or two 16-byte words.
template <class Real>
struct alignas(16) Quad {
  Real at[4];
};

template <class Real>
FARFIELD_INLINE Quad<Real> load_quad(const Real* address) {
  return *reinterpret_cast<const Quad<Real>*>(address);
}

struct Strip {
  int term;
  int column;
};

template <class Real>
struct ProductShared {
  Real middle[product_warps][strip_width][warp_size];
  Strip strips[product_warps];
};

/// One lane's source row times a strip of the first factor.
template <class Real>
FARFIELD_INLINE void multiply_strip(const TableView<Real>& table, Strip strip, const Real* source,
                                    Real (&sum)[strip_width]) {
  const Term& term = table.terms[strip.term];
  const Matrix matrix = table.matrices[term.matrix];
  const Real* signs = table.signs + term.reflection * table.sign_stride;
  const int inputs = round_up(matrix.inputs, int{row_group});
  const Real* values = table.values + matrix.first + strip.column + inputs * matrix.width;
  for (int first = inputs - row_group; first >= 0; first -= row_group) {
    const Quad<Real> coefficients = load_quad(source + first);
    const Quad<Real> sign = load_quad(signs + first);
    FARFIELD_UNROLL
    for (int row = row_group - 1; row >= 0; --row) {
      values -= matrix.width;
      const Real coefficient = coefficients.at[row] * sign.at[row];
      FARFIELD_UNROLL
      for (int half = 0; half < strip_width; half += 4) {
        const Quad<Real> entries = load_quad(values + half);
        FARFIELD_UNROLL
        for (int c = 0; c < 4; ++c) sum[half + c] += coefficient * entries.at[c];
      }
    }
  }
}

/// What the first `count` staged strips add to four columns of one lane's target.
template <class Real>
FARFIELD_INLINE Quad<Real> finish_strips(const TableView<Real>& table, const ProductShared<Real>& shared,
                                         int count, int column) {
  Quad<Real> total{};
  for (int slot = count - 1; slot >= 0; --slot) {
    const Strip strip = shared.strips[slot];
    const Term& term = table.terms[strip.term];
    const Matrix& matrix = table.matrices[term.matrix];
    Quad<Real> sum{};
    if (column < matrix.outputs) {
      const Real* values = table.values + matrix.second + strip.column * matrix.outputs + column;
      FARFIELD_UNROLL
      for (int row = strip_width - 1; row >= 0; --row) {
        const Real coefficient = shared.middle[slot][row][lane_in_warp()];
        const Quad<Real> entries = load_quad(values + row * matrix.outputs);
        FARFIELD_UNROLL
        for (int c = 0; c < 4; ++c) sum.at[c] += coefficient * entries.at[c];
      }
    } else if (matrix.outputs == 0 && column / strip_width == strip.column / strip_width) {
      FARFIELD_UNROLL
      for (int c = 0; c < 4; ++c) sum.at[c] = shared.middle[slot][column % strip_width + c][lane_in_warp()];
    } else {
      continue;
    }
    const Quad<Real> sign = load_quad(table.signs + term.reflection * table.sign_stride + column);
    FARFIELD_UNROLL
    for (int c = 0; c < 4; ++c) total.at[c] += sum.at[c] * sign.at[c];
  }
  return total;
}

/// Adds the staged strips to the first `columns` of each lane's `target`, which may be null.
template <class Real>
FARFIELD_INLINE void add_strips(const TableView<Real>& table, int count, int columns, Real* target) {
  __syncthreads();
  const int warp = thread_in_block() / warp_size;
  for (int column = 4 * warp; column < columns && target != nullptr; column += 4 * product_warps) {
    Quad<Real> sum = finish_strips(table, shared_memory<ProductShared<Real>>(), count, column);
    const Quad<Real> before = load_quad(target + column);
    FARFIELD_UNROLL
    for (int c = 0; c < 4; ++c) sum.at[c] += before.at[c];
    *reinterpret_cast<Quad<Real>*>(target + column) = sum;
  }
  __syncthreads();
}

template <class Real, class Work>
__global__ void __launch_bounds__(product_threads, 2) product_kernel(Work work) {
  auto& shared = shared_memory<ProductShared<Real>>();
  const TableView<Real>& table = work.table;
  const int begin = work.groups.begin();
  const int end = work.groups.end();
  const int tiles = divide_up(end - begin, warp_size) * table.octants;
  for (int tile = static_cast<int>(blockIdx.x); tile < tiles; tile += static_cast<int>(gridDim.x)) {
    const int octant = tile % table.octants;
    const int group = begin + tile / table.octants * warp_size + lane_in_warp();
    const int row = group < end ? work.target(group, octant) : -1;
    if (__syncthreads_or(row >= 0) == 0) continue;
    Real* target = row >= 0 ? work.targets + int64_t{row} * work.target_stride : nullptr;
    int staged = 0;
    int columns = 0;
    for (int index = 0; index < table.term_count; ++index) {
      const Term& term = table.terms[index];
      if ((term.octants >> octant & 1) == 0) continue;
      const Matrix& matrix = table.matrices[term.matrix];
      for (int column = 0; column < matrix.width; column += strip_width) {
        if (staged == thread_in_block() / warp_size) {
          const int source = row >= 0 ? work.source(group, octant, term) : -1;
          Real sum[strip_width] = {};
          if (source >= 0) {
            multiply_strip(table, {index, column}, work.sources + int64_t{source} * work.source_stride, sum);
          }
          FARFIELD_UNROLL
          for (int c = 0; c < strip_width; ++c) shared.middle[staged][c][lane_in_warp()] = sum[c];
          if (lane_in_warp() == 0) shared.strips[staged] = {index, column};
        }
        columns = std::max(columns, matrix.outputs > 0 ? matrix.outputs : column + strip_width);
        if (++staged == product_warps) {
          add_strips(table, staged, columns, target);
          staged = columns = 0;
        }
      }
    }
    add_strips(table, staged, columns, target);
  }
}

template <class Real, class Work>
void add_products(Device& device, const char* name, const Work& work) {
  const int blocks =
      device.looping_blocks(int64_t{divide_up(work.groups.limit, warp_size)} * work.table.octants);
  device.launch(name, product_kernel<Real, Work>, blocks, product_threads, sizeof(ProductShared<Real>), work);
}

}  // namespace farfield::FARFIELD_BACKEND
