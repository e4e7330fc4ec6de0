// Checks a launch against the limits of compute capability 8.0 and 9.0, and runs it.
#include <algorithm>
#include <cstring>
#include <utility>

#include "host_pointers.hpp"
#include "page_guard.hpp"
#include "scheduler.hpp"
#include "state.hpp"

namespace emulator::detail {
namespace {

constexpr dim3 max_block(1024, 1024, 64);
constexpr dim3 max_grid(0x7FFFFFFF, 65535, 65535);
// The limit that holds with every driver.
constexpr std::size_t max_argument_bytes = 4096;

// Threads read their arguments from here, because the launcher's stack may be poisoned.
alignas(max_argument_bytes) std::byte argument_space[max_argument_bytes];

bool within(dim3 extent, dim3 limit) {
  return extent.x >= 1 && extent.y >= 1 && extent.z >= 1 && extent.x <= limit.x && extent.y <= limit.y &&
         extent.z <= limit.z;
}

cudaError_t refuse_extent(const char* name, dim3 extent) {
  return fail(cudaErrorInvalidConfiguration, std::string("a ") + name + " of " + std::to_string(extent.x) +
                                                 " x " + std::to_string(extent.y) + " x " +
                                                 std::to_string(extent.z) + " is empty or too large");
}

cudaError_t check_bytes(const char* name, std::size_t bytes, std::size_t limit) {
  if (bytes <= limit) return cudaSuccess;
  return fail(cudaErrorInvalidValue,
              std::to_string(bytes) + " bytes of " + name + " exceed the limit of " + std::to_string(limit));
}

cudaError_t check_config(const cudaLaunchConfig_t* config) {
  if (config == nullptr) return fail(cudaErrorInvalidValue, "the launch configuration is null");
  if (config->numAttrs != 0) return fail(cudaErrorInvalidValue, "launch attributes are not emulated");
  const dim3 block = config->blockDim;
  if (!within(block, max_block) || block.x * block.y * block.z > max_block_threads) {
    return refuse_extent("block", block);
  }
  if (!within(config->gridDim, max_grid)) return refuse_extent("grid", config->gridDim);
  if (const cudaError_t error = check_stream(config->stream)) return error;
  return check_bytes("shared memory", config->dynamicSmemBytes, max_shared_bytes);
}

}  // namespace

cudaError_t run_kernel(const cudaLaunchConfig_t* config, const Kernel& kernel) {
  if (std::exchange(launches_until_failure, std::max(launches_until_failure - 1, -1)) == 0)
    return fail(cudaErrorInvalidValue, "a planned failure");
  if (const cudaError_t error = check_config(config)) return error;
  if (const cudaError_t error = check_bytes("arguments", kernel.argument_bytes, max_argument_bytes)) {
    return error;
  }
  Kernel on_device = kernel;
  on_device.arguments = std::memcpy(argument_space, kernel.arguments, kernel.argument_bytes);

  const char* failure = nullptr;
  {
    const HiddenHostObjects hidden(kernel.arguments_without_padding, kernel.argument_bytes,
                                   __builtin_frame_address(0));
    const DeviceAccess access;
    failure = run_grid(*config, on_device);
  }
  return failure != nullptr ? fail(cudaErrorLaunchFailure, failure) : cudaSuccess;
}

cudaError_t launch(const cudaLaunchConfig_t* config, const Kernel& kernel) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = run_kernel(config, kernel)) return error;
  ++tally.launches;
  return cudaSuccess;
}

}  // namespace emulator::detail
