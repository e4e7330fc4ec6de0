// The one emulated device describes itself.
#include <cstdlib>

#include "state.hpp"

using namespace emulator::detail;

namespace {

// Few, so that grids sized by it stay small, but more than one.
constexpr int multiprocessors = 2;
const int capability_major = std::getenv("FARFIELD_OLD_CARD") != nullptr ? 7 : 9;
constexpr int capability_minor = 0;

cudaError_t check_device(int device) {
  if (device == 0) return cudaSuccess;
  return fail(cudaErrorInvalidDevice, "device " + std::to_string(device) + " of 1");
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return check_device(device); }

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (const cudaError_t error = check_device(device)) return error;
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      *value = multiprocessors;
      return cudaSuccess;
    case cudaDevAttrComputeCapabilityMajor:
      *value = capability_major;
      return cudaSuccess;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      *value = double_slowdown;
      return cudaSuccess;
    case cudaDevAttrMemoryPoolsSupported:
      *value = 1;
      return cudaSuccess;
    case cudaDevAttrComputeCapabilityMinor:
      *value = capability_minor;
      return cudaSuccess;
  }
  return fail(cudaErrorInvalidValue, "unknown device attribute");
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (const cudaError_t error = check_device(device)) return error;
  const std::lock_guard lock(device_mutex);
  *properties = {"Emulated CUDA device", memory_limit, capability_major, capability_minor, multiprocessors};
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(cudaStreamPerThread); }
