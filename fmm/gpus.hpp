// The GPUs that this build can use. gpus.cpp asks CUDA, or says that the build has none.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "fmm/engine.hpp"

namespace farfield {

struct Gpu {
  int ordinal = 0;
  std::string model;
  std::size_t bytes = 0;
};

struct GpuList {
  std::vector<Gpu> usable;
  std::string why_none;
  const Backend* backend = nullptr;
};

/// Starts CUDA on the first call.
const GpuList& gpus();

/// The calling thread's, as CUDA has it; 0 where there is none.
int current_gpu();

/// The GPU whose memory holds `address`, or -1. It does not start CUDA in a process that has not.
int gpu_of(const void* address);

}  // namespace farfield
