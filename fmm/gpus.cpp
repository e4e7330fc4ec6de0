#include "fmm/gpus.hpp"

#ifdef FARFIELD_WITH_CUDA

#include <cuda_runtime.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "fmm/forks.hpp"
#include "kernels/cuda/runtime.cuh"

namespace farfield {
namespace {

/// The oldest architecture that the kernels are compiled for.
constexpr int least_major = 8;

GpuList find_gpus() {
  GpuList list{{}, "CUDA finds no GPU", &cuda_gpu::backend};
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    list.why_none = fmt::format("no NVIDIA GPU with a driver for this CUDA version was found (CUDA says: {})",
                                cudaGetErrorString(status));
    count = 0;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    host::check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    if (properties.major >= least_major) {
      list.usable.push_back({ordinal, properties.name, properties.totalGlobalMem});
    } else {
      list.why_none = fmt::format("the {} has compute capability {}.{}, and farfield needs {}.0",
                                  properties.name, properties.major, properties.minor, least_major);
    }
  }
  if (!list.usable.empty()) list.why_none.clear();
  return list;
}

/// No GPU memory can exist before the driver is loaded.
bool driver_is_loaded() {
#ifdef FARFIELD_EMULATED_CUDA
  return true;
#else
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver != nullptr) dlclose(driver);
  return driver != nullptr;
#endif
}

}  // namespace

const GpuList& gpus() {
  static const int depth_at_start = fork_depth();
  static const GpuList list = find_gpus();
  static const GpuList after_fork{{}, "this process was forked after CUDA had started; spawn it instead"};
  return fork_depth() == depth_at_start || list.usable.empty() ? list : after_fork;
}

int current_gpu() {
  int ordinal = 0;
  if (!gpus().usable.empty()) host::check(cudaGetDevice(&ordinal), "cudaGetDevice");
  return ordinal;
}

int gpu_of(const void* address) {
  return address != nullptr && driver_is_loaded() && !gpus().usable.empty() ? host::gpu_holding(address) : -1;
}

}  // namespace farfield

#else

namespace farfield {

const GpuList& gpus() {
  static const GpuList list{{},
                            "this build of farfield has no CUDA; build it with nvcc 12 or later on the PATH"};
  return list;
}

int current_gpu() { return 0; }

int gpu_of(const void* /*address*/) { return -1; }

}  // namespace farfield

#endif
