// What every kernel needs to know of its own threads, and the two plain kernels behind the primitives.
#pragma once

#include <cuda_runtime.h>

#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xFFFFFFFFU;

/// The block's shared memory, which the launch sized for a `T`.
template <class T>
FARFIELD_INLINE T& shared_memory() {
#ifdef __CUDACC__
  extern __shared__ __align__(16) unsigned char shared_bytes[];
  return *reinterpret_cast<T*>(shared_bytes);
#else
  return *static_cast<T*>(emulator::shared_memory());
#endif
}

FARFIELD_INLINE int thread_in_block() { return static_cast<int>(threadIdx.x); }
FARFIELD_INLINE int lane_in_warp() { return thread_in_block() % warp_size; }
FARFIELD_INLINE int64_t thread_in_grid() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
FARFIELD_INLINE int64_t threads_in_grid() { return int64_t{gridDim.x} * blockDim.x; }

FARFIELD_INLINE int atomic_load(int* address) { return *static_cast<volatile int*>(address); }
FARFIELD_INLINE int atomic_exchange(int* address, int value) { return atomicExch(address, value); }
FARFIELD_INLINE int atomic_add(int* address, int value) { return atomicAdd(address, value); }
FARFIELD_INLINE void atomic_max(int* address, int value) {
  if (atomic_load(address) < value) atomicMax(address, value);
}

template <class Body>
__global__ void for_each_kernel(Range range, Body body) {
  const int end = range.end();
  for (int64_t index = range.begin() + thread_in_grid(); index < end; index += threads_in_grid()) {
    body(static_cast<int>(index));
  }
}

/// Lanes with the same key add once, so a dense cluster does not queue a million adds on one counter.
template <class Key>
__global__ void count_keys_kernel(Range range, const Key* keys, int* counts) {
  const int end = range.end();
  for (int64_t index = thread_in_grid(); index - lane_in_warp() < end; index += threads_in_grid()) {
    const Key key = index < end ? keys[index] : -1;
    const unsigned peers = __match_any_sync(whole_warp, key);
    if (key >= 0 && lane_in_warp() == __ffs(static_cast<int>(peers)) - 1) {
      atomicAdd(counts + key, __popc(peers));
    }
  }
}

}  // namespace farfield::FARFIELD_BACKEND
