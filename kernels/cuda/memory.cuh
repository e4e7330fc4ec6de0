// GPU memory for buffers. It comes from a pool for each card, since `cudaMalloc` and `cudaFree` of a plan's
// buffers would take several times as long as a sum of a million points.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include "kernels/cuda/runtime.cuh"

namespace farfield::FARFIELD_BACKEND {

/// What a pool keeps of freed memory. The driver gives it to any other allocation of the process that needs
/// it.
inline constexpr std::uint64_t kept_bytes = std::uint64_t{1} << 29;

/// The current GPU's, which lasts as long as the process. Null where the driver has no pools.
inline cudaMemPool_t memory_pool() {
  static std::mutex& mutex = *new std::mutex;
  static auto& pools = *new std::map<int, cudaMemPool_t>;
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "cudaGetDevice");
  const std::lock_guard lock(mutex);
  if (const auto known = pools.find(ordinal); known != pools.end()) return known->second;
  cudaMemPool_t pool = nullptr;
  if (attribute_of(ordinal, cudaDevAttrMemoryPoolsSupported) != 0) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal;
    check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
    std::uint64_t threshold = kept_bytes;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
          "cudaMemPoolSetAttribute");
  }
  return pools[ordinal] = pool;
}

/// For an array that leaves the library: other GPUs and processes cannot map a pool's memory as they expect
/// to.
inline void* allocate_shareable(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return memory;
}

/// On the current GPU, and ready for any stream.
inline void* allocate_bytes(std::size_t bytes) {
  cudaMemPool_t pool = memory_pool();
  if (pool == nullptr) return allocate_shareable(bytes);
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool, cudaStreamPerThread), "cudaMallocFromPoolAsync");
  check(cudaStreamSynchronize(cudaStreamPerThread), "cudaStreamSynchronize");
  return memory;
}

/// Waits until no stream can be using the memory, which `cudaFree` does not do for a pool's.
inline void free_bytes(void* memory) noexcept {
  try {
    const CurrentGpu current(gpu_holding(memory));
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    check(cudaFree(memory), "cudaFree");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): CUDA has failed, ended, or been forked.
  }
}

}  // namespace farfield::FARFIELD_BACKEND
