// A warp's product of 16 rows, 8 inputs and 8 columns, in the layout of PTX's `mma.m16n8k8`.
//
// With `g = lane / 4` and `t = lane % 4`, a lane holds
//
//   rows     (g, t)   (g + 8, t)   (g, t + 4)   (g + 8, t + 4)      as (row, input)
//   matrix   (t, g)   (t + 4, g)                                    as (input, column)
//   sums     (g, 2t)  (g, 2t + 1)  (g + 8, 2t)  (g + 8, 2t + 1)     as (row, column)
//
// Each multiplier does one such product for each strip of a layer.
#pragma once

#include <cstdint>

#include "kernels/cuda/threads.cuh"
#include "kernels/matrix_table.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real, int Size>
using Fragments = Real[layer_strips][Size];

/// Single precision is cut to TF32, and its sums are truncated too.
template <class Real>
FARFIELD_INLINE void add_on_tensor_cores(Fragments<Real, 4>& sums, const Fragments<Real, 4>& rows,
                                         const Fragments<Real, 2>& matrix) {
#ifdef __CUDACC__
  FARFIELD_UNROLL
  for (int strip = 0; strip < layer_strips; ++strip) {
    auto& d = sums[strip];
    const auto& a = rows[strip];
    const auto& b = matrix[strip];
    if constexpr (sizeof(Real) == sizeof(float)) {
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
          "{%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
            "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
    } else {
#if __CUDA_ARCH__ >= 900
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
          "{%0,%1,%2,%3};"
          : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
          : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
      FARFIELD_UNROLL
      for (int quarter = 0; quarter < 4; ++quarter) {
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(d[quarter % 2 * 2]), "+d"(d[quarter % 2 * 2 + 1])
                     : "d"(a[quarter]), "d"(b[quarter / 2]));
      }
#endif
    }
  }
#else
  emulator::mma_m16n8k8(layer_strips, sums, rows, matrix);
#endif
}

/// What the tensor cores truncate to the nearest TF32 number, ties away from zero. This is `cvt.rna.tf32.f32`
/// without its steps for NaN, which no expansion of finite charges holds.
FARFIELD_INLINE float raised_for_tf32(float value) {
  return __uint_as_float(__float_as_uint(value) + 0x1000U);
}

FARFIELD_INLINE float nearest_tf32(float value) {
  return __uint_as_float(__float_as_uint(raised_for_tf32(value)) & ~0x1FFFU);
}

/// Calls `step(strip, index)` for each number of a lane's fragments.
template <int Size, class Step>
FARFIELD_INLINE void for_fragments(const Step& step) {
  FARFIELD_UNROLL
  for (int strip = 0; strip < layer_strips; ++strip) {
    FARFIELD_UNROLL
    for (int index = 0; index < Size; ++index) step(strip, index);
  }
}

/// Good to 2e-4 of each product.
struct Tf32 {
  using Real = float;

  FARFIELD_INLINE static void add(Fragments<float, 4>& sums, Fragments<float, 4>& rows,
                                  Fragments<float, 2>& matrix) {
    for_fragments<4>([&](int strip, int index) { rows[strip][index] = raised_for_tf32(rows[strip][index]); });
    for_fragments<2>(
        [&](int strip, int index) { matrix[strip][index] = raised_for_tf32(matrix[strip][index]); });
    add_on_tensor_cores(sums, rows, matrix);
  }
};

/// Each number as the sum of two in TF32, and three products: good to 1e-7. The small ones come first, and
/// the total is kept outside the tensor cores, whose truncation would bias it.
struct SplitTf32 {
  using Real = float;

  FARFIELD_INLINE static void add(Fragments<float, 4>& sums, Fragments<float, 4>& rows,
                                  Fragments<float, 2>& matrix) {
    Fragments<float, 4> high_rows;
    Fragments<float, 2> high_matrix;
    Fragments<float, 4> part = {};
    for_fragments<4>([&](int strip, int index) {
      rows[strip][index] -= high_rows[strip][index] = nearest_tf32(rows[strip][index]);
    });
    for_fragments<2>([&](int strip, int index) {
      matrix[strip][index] -= high_matrix[strip][index] = nearest_tf32(matrix[strip][index]);
    });
    add_on_tensor_cores(part, rows, high_matrix);
    add_on_tensor_cores(part, high_rows, matrix);
    add_on_tensor_cores(part, high_rows, high_matrix);
    for_fragments<4>([&](int strip, int index) { sums[strip][index] += part[strip][index]; });
  }
};

struct Fp64 {
  using Real = double;

  FARFIELD_INLINE static void add(Fragments<double, 4>& sums, Fragments<double, 4>& rows,
                                  Fragments<double, 2>& matrix) {
    add_on_tensor_cores(sums, rows, matrix);
  }
};

/// For cards whose double precision is slow: beside that, the shuffles cost nothing.
struct PlainFp64 {
  using Real = double;

  FARFIELD_INLINE static void add(Fragments<double, 4>& sums, Fragments<double, 4>& rows,
                                  Fragments<double, 2>& matrix) {
    FARFIELD_ROLLED
    for (int holder = 0; holder < 4; ++holder) {
      for_fragments<2>([&](int strip, int half) {
        const double upper = __shfl_sync(whole_warp, rows[strip][2 * half], holder, 4);
        const double lower = __shfl_sync(whole_warp, rows[strip][2 * half + 1], holder, 4);
        FARFIELD_UNROLL
        for (int column = 0; column < 2; ++column) {
          const double entry =
              __shfl_sync(whole_warp, matrix[strip][half], 4 * (2 * (lane_in_warp() % 4) + column) + holder);
          sums[strip][column] += upper * entry;
          sums[strip][2 + column] += lower * entry;
        }
      });
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
