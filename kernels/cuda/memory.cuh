// GPU memory for buffers, and the check that turns a CUDA error into an exception.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  const std::string message = std::string("CUDA failed in ") + call + ": " + cudaGetErrorString(status);
  cudaGetLastError();  // Clears the error, or the next call would report it again.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(message);
}

inline void* allocate_bytes(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return memory;
}

inline void free_bytes(void* memory) { cudaFree(memory); }

/// The GPU whose memory holds `address`, or -1.
inline int gpu_holding(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes.type == cudaMemoryTypeDevice ? attributes.device : -1;
}

}  // namespace farfield::FARFIELD_BACKEND
