// What a kernel needs to know of its own threads, and the one kernel that runs every task.
//
// A task is a struct that holds a launch's arguments. It has an `operator()`, which every thread calls, and
// may have `threads` and `blocks`: the size of a block, and how many must fit on a multiprocessor.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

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
FARFIELD_INLINE int lane_in_warp() { return static_cast<int>(threadIdx.x % warp_size); }
FARFIELD_INLINE int block_in_grid() { return static_cast<int>(blockIdx.x); }
FARFIELD_INLINE int blocks_in_grid() { return static_cast<int>(gridDim.x); }
FARFIELD_INLINE int64_t thread_in_grid() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
FARFIELD_INLINE int64_t threads_in_grid() { return int64_t{gridDim.x} * blockDim.x; }

/// Through a shuffle, which tells the compiler that all lanes agree, and so stay together in loops on it.
FARFIELD_INLINE int warp_in_block() { return __shfl_sync(whole_warp, thread_in_block() / warp_size, 0); }

/// `a / b` for numbers below 2^16, in a fifth of the instructions.
FARFIELD_INLINE int small_quotient(int a, int b) {
  return static_cast<int>(__fdividef(static_cast<float>(a) + 0.5F, static_cast<float>(b)));
}

FARFIELD_INLINE bool any_lane(bool holds) { return __ballot_sync(whole_warp, holds) != 0; }

FARFIELD_INLINE int atomic_load(int* address) { return *static_cast<volatile int*>(address); }
FARFIELD_INLINE void atomic_store(int* address, int value) { *static_cast<volatile int*>(address) = value; }
FARFIELD_INLINE int atomic_exchange(int* address, int value) { return atomicExch(address, value); }
FARFIELD_INLINE int atomic_add(int* address, int value) { return atomicAdd(address, value); }
FARFIELD_INLINE void atomic_max(int* address, int value) {
  if (atomic_load(address) < value) atomicMax(address, value);
}

FARFIELD_INLINE std::uint64_t nanoseconds_now() {
#ifdef __CUDACC__
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
#else
  return emulator::nanoseconds();
#endif
}

/// What a task has unless it says otherwise.
struct TaskShape {
  static constexpr int threads = 128;
  static constexpr int blocks = 0;  ///< Left to the compiler.
  static constexpr std::size_t shared_bytes = 0;
};

template <class Task>
struct Stamped {
  Task task;
  std::uint64_t* start_time;  ///< Null, unless a phase starts here. An event would cost a node in the graph.
  const int* gate;            ///< Unless it is null, the task runs only if this is not 0.
};

template <class Task>
__global__ void __launch_bounds__(Task::threads, Task::blocks)
    task_kernel(const __grid_constant__ Stamped<Task> launch) {
  if (launch.start_time != nullptr && thread_in_grid() == 0 && blockIdx.y == 0) {
    *launch.start_time = nanoseconds_now();
  }
  if (launch.gate != nullptr && *launch.gate == 0) return;
  launch.task();
}

}  // namespace farfield::FARFIELD_BACKEND
