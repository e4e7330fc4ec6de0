// P2P on a GPU. A thread block takes an item, and streams its runs of sources, end to end, through a tile in
// shared memory. Each thread holds two targets. Where there are too few targets for the threads, they split
// the tile into slices, and add their sums at the end in a fixed order.
#pragma once

#include <algorithm>

#include "kernels/cuda/device.cuh"
#include "kernels/pair_work.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr int pair_threads = 128;
inline constexpr int thread_targets = 2;
inline constexpr int tile_sources = 256;

template <class Real>
struct alignas(16) StagedSource {
  Real x;
  Real y;
  Real z;
  Real charge;
};

template <class Real>
struct PairShared {
  StagedSource<Real> sources[tile_sources];
  int index[tile_sources];
  double sums[thread_targets][pair_threads];
};

FARFIELD_INLINE double inverse_sqrt(double x) { return rsqrt(x); }
FARFIELD_INLINE float inverse_sqrt(float x) {
#ifdef __CUDACC__
  // `rsqrtf` spends three more instructions on subnormal arguments, which only close pairs have.
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#else
  return rsqrtf(x);
#endif
}

/// Finds the sources of a block's runs by their place in the runs laid end to end. Places only rise.
struct RunCursor {
  int64_t next_run;
  int source_end = 0;
  int place_end = 0;

  template <class Work>
  FARFIELD_INLINE int source_at(const Work& work, const PairBlock& block, int place) {
    while (place >= place_end) {
      const Run run = work.run(block, next_run++).points;
      source_end = run.end;
      place_end += run.size();
    }
    return source_end - (place_end - place);
  }
};

/// One thread's targets, with their sums so far.
template <class Pair, class Real>
struct ThreadTargets {
  int index[thread_targets];
  Real position[thread_targets][3];
  double total[thread_targets][Pair::outputs] = {};

  /// Adds a slice of the tile, unless it holds a close pair: the fast loop only tracks the least distance.
  FARFIELD_INLINE bool try_slice(const PairShared<Real>& tile, Run slice, Real close2) {
    Real sum[thread_targets][Pair::outputs] = {};
    Real least = close2;
#ifdef __CUDACC__
#pragma unroll 4
#endif
    for (int slot = slice.begin; slot < slice.end; ++slot) {
      const StagedSource<Real> source = tile.sources[slot];
      FARFIELD_UNROLL
      for (int t = 0; t < thread_targets; ++t) {
        const Real dx = position[t][0] - source.x;
        const Real dy = position[t][1] - source.y;
        const Real dz = position[t][2] - source.z;
        const Real distance2 = dx * dx + dy * dy + dz * dz;
        least = std::fmin(least, distance2);
        Pair::add(sum[t], dx, dy, dz, inverse_sqrt(distance2), source.charge);
      }
    }
    if (least < close2) return false;
    FARFIELD_UNROLL
    for (int t = 0; t < thread_targets; ++t) keep(t, sum[t]);
    return true;
  }

  /// Adds a slice pair by pair, taking the close ones from the stored coordinates.
  template <class Work>
  FARFIELD_INLINE void add_slice(const PairShared<Real>& tile, Run slice, Real close2, const Work& work,
                                 const PairBlock& block) {
    FARFIELD_UNROLL
    for (int t = 0; t < thread_targets; ++t) {
      Real sum[Pair::outputs] = {};
      for (int slot = slice.begin; slot < slice.end; ++slot) {
        const StagedSource<Real> source = tile.sources[slot];
        const Real dx = position[t][0] - source.x;
        const Real dy = position[t][1] - source.y;
        const Real dz = position[t][2] - source.z;
        const Real distance2 = dx * dx + dy * dy + dz * dz;
        if (distance2 >= close2) {
          Pair::add(sum, dx, dy, dz, inverse_sqrt(distance2), source.charge);
        } else {
          const ExactSeparation exact = exact_separation(work.targets, index[t], work.sources,
                                                         tile.index[slot], block.target_frame.scale);
          const double charge = work.charges[tile.index[slot] + block.charge_shift];
          Pair::add(total[t], exact.dx, exact.dy, exact.dz, exact.inverse_distance, charge);
        }
      }
      keep(t, sum);
    }
  }

  FARFIELD_INLINE void keep(int t, const Real* sum) {
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::outputs; ++k) total[t][k] += sum[k];
  }
};

/// Sums a block's `source_count` sources at `targets`, which the thread block can hold at once.
template <class Pair, class Real, class Work>
FARFIELD_INLINE void sum_target_tile(const Work& work, const PairBlock& block, Run targets,
                                     int source_count) {
  auto& shared = shared_memory<PairShared<Real>>();
  const int thread = thread_in_block();
  const int columns = divide_up(targets.size(), thread_targets);
  const int slices = pair_threads / columns;
  const int column = thread % columns;
  const int slice = thread / columns;
  const auto close2 = static_cast<Real>(work.close_distance * work.close_distance);

  ThreadTargets<Pair, Real> mine;
  FARFIELD_UNROLL
  for (int t = 0; t < thread_targets; ++t) {
    mine.index[t] = std::min(targets.begin + t * columns + column, targets.end - 1);
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      mine.position[t][axis] =
          static_cast<Real>(block.target_frame.along(axis)(work.targets.axis[axis][mine.index[t]]));
    }
  }

  RunCursor cursor{block.first_run};
  for (int first = 0; first < source_count; first += tile_sources) {
    const int count = std::min(source_count - first, int{tile_sources});
    for (int slot = thread; slot < count; slot += pair_threads) {
      const int source = cursor.source_at(work, block, first + slot);
      const Frame& frame = block.source_frame;
      shared.sources[slot] = {static_cast<Real>(frame.along(0)(work.sources.axis[0][source])),
                              static_cast<Real>(frame.along(1)(work.sources.axis[1][source])),
                              static_cast<Real>(frame.along(2)(work.sources.axis[2][source])),
                              static_cast<Real>(work.charges[source + block.charge_shift])};
      shared.index[slot] = source;
    }
    __syncthreads();
    // An odd length puts the slices of one warp in different banks.
    const int length = divide_up(count, slices) | 1;
    const Run slots{slice * length, std::min((slice + 1) * length, count)};
    if (!mine.try_slice(shared, slots, close2)) mine.add_slice(shared, slots, close2, work, block);
    __syncthreads();
  }

  FARFIELD_UNROLL
  for (int k = 0; k < Pair::outputs; ++k) {
    FARFIELD_UNROLL
    for (int t = 0; t < thread_targets; ++t) shared.sums[t][thread] = mine.total[t][k];
    __syncthreads();
    for (int target = thread; target < targets.size(); target += pair_threads) {
      double sum = 0;
      for (int part = 0; part < slices; ++part) {
        sum += shared.sums[target / columns][part * columns + target % columns];
      }
      auto& result = work.field[k * work.field_stride + block.field_shift + targets.begin + target];
      result += static_cast<std::remove_reference_t<decltype(result)>>(
          sum * integer_power(block.gain, Pair::length_power(k)));
    }
    __syncthreads();
  }
}

/// Blocks that a multiprocessor must hold. Left to itself, ptxas spills registers to fit more.
template <class Pair, class Real>
inline constexpr int pair_blocks = sizeof(Real) * Pair::outputs > 16 ? 3 : 4;

template <class Pair, class Real, class Work>
__global__ void __launch_bounds__(pair_threads, pair_blocks<Pair, Real>) pair_kernel(Work work) {
  constexpr int tile_targets = pair_threads * thread_targets;
  const int item = static_cast<int>(blockIdx.x);
  for (int part = 0, parts = work.parts(item); part < parts; ++part) {
    const PairBlock block = work.block(item, part);
    int source_count = 0;
    for (int64_t run = block.first_run; run < block.last_run; ++run) {
      source_count += work.run(block, run).points.size();
    }
    for (int first = block.targets.begin; first < block.targets.end && source_count > 0;
         first += tile_targets) {
      sum_target_tile<Pair, Real>(work, block, {first, std::min(first + tile_targets, block.targets.end)},
                                  source_count);
    }
  }
}

/// The hardware's `1 / sqrt` is good to rounding at any distance, so only the precision matters here.
template <class Pair, class Real, class Work>
void sum_pairs(Device& device, const char* name, const Work& work, Accuracy /*accuracy*/) {
  device.launch(name, pair_kernel<Pair, Real, Work>, work.items, pair_threads, sizeof(PairShared<Real>),
                work);
}

}  // namespace farfield::FARFIELD_BACKEND
