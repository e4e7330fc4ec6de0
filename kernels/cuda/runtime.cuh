// The CUDA runtime in C++'s terms: an error is an exception, and what CUDA hands out has an owner.
#pragma once

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  const std::string message = std::string("CUDA failed in ") + call + ": " + cudaGetErrorString(status);
  cudaGetLastError();  // Clears the error, or the next call would report it again.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(message);
}

/// Makes a GPU the calling thread's while it lives.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal) {
    check(cudaGetDevice(&outer_), "cudaGetDevice");
    changed_ = outer_ != ordinal;
    if (changed_) check(cudaSetDevice(ordinal), "cudaSetDevice");
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (changed_) cudaSetDevice(outer_);
  }

 private:
  int outer_ = 0;
  bool changed_ = false;
};

template <class T, cudaError_t (*Destroy)(T)>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { out(); }

  [[nodiscard]] T get() const { return handle_; }

  /// Lets go of what it holds, for a call of CUDA's to fill it.
  T* out() {
    if (handle_ != nullptr) Destroy(std::exchange(handle_, nullptr));
    return &handle_;
  }

 private:
  T handle_ = nullptr;
};

/// Names a stretch of the host's time in NVIDIA's profilers.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

inline int attribute_of(int ordinal, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "cudaDeviceGetAttribute");
  return value;
}

inline cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes;
}

/// The GPU whose memory holds `address`, or -1.
inline int gpu_holding(const void* address) {
  const cudaPointerAttributes attributes = attributes_of(address);
  return attributes.type == cudaMemoryTypeDevice ? attributes.device : -1;
}

inline bool is_pageable(const void* address) {
  return attributes_of(address).type == cudaMemoryTypeUnregistered;
}

}  // namespace farfield::FARFIELD_BACKEND
