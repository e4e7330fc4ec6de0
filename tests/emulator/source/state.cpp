#include "state.hpp"

#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace emulator::detail {
namespace {

thread_local cudaError_t pending_error = cudaSuccess;
// These outlast cudaGetLastError, whose result is usually described next.
thread_local cudaError_t explained_error = cudaSuccess;
thread_local char explanation[1024];
thread_local int open_ranges = 0;

const char* describe(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorInvalidMemcpyDirection:
      return "invalid copy direction for memcpy";
    case cudaErrorInsufficientDriver:
      return "CUDA driver version is insufficient for CUDA runtime version";
    case cudaErrorNoDevice:
      return "no CUDA-capable device is detected";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorNotReady:
      return "device not ready";
    case cudaErrorLaunchFailure:
      return "unspecified launch failure";
  }
  return "unrecognized error code";
}

ThreadOrder order_from_environment() {
  const char* setting = std::getenv("FARFIELD_THREAD_ORDER");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name.empty() || name == "forward") return ThreadOrder::forward;
  if (name == "reverse") return ThreadOrder::reverse;
  abort_with("FARFIELD_THREAD_ORDER must be forward or reverse");
}

}  // namespace

std::mutex device_mutex;
Counters tally;
ThreadOrder order = order_from_environment();
std::size_t memory_limit = default_memory_limit;
int double_slowdown = 2;
int launches_until_failure = -1;

cudaError_t fail(cudaError_t error, const std::string& reason) {
  std::snprintf(explanation, sizeof(explanation), "%s: %s", describe(error), reason.c_str());
  pending_error = explained_error = error;
  return error;
}

void abort_with(const char* reason) {
  std::fprintf(stderr, "CUDA emulator: %s\n", reason);
  std::abort();
}

}  // namespace emulator::detail

using namespace emulator::detail;

cudaError_t cudaGetLastError() { return std::exchange(pending_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  return error != cudaSuccess && error == explained_error ? explanation : describe(error);
}

int nvtxRangePushA(const char* name) {
  const std::lock_guard lock(device_mutex);
  tally.ranges.emplace(name);
  return open_ranges++;
}

int nvtxRangePop() {
  if (open_ranges == 0) abort_with("a profiler range was ended twice");
  return --open_ranges;
}

namespace emulator {

ThreadOrder thread_order() {
  const std::lock_guard lock(device_mutex);
  return order;
}

void set_thread_order(ThreadOrder new_order) {
  const std::lock_guard lock(device_mutex);
  order = new_order;
}

void set_memory_limit(std::size_t bytes) {
  const std::lock_guard lock(device_mutex);
  memory_limit = bytes;
}

void set_double_slowdown(int ratio) {
  const std::lock_guard lock(device_mutex);
  double_slowdown = ratio;
}

void fail_launch_after(int launches) {
  const std::lock_guard lock(device_mutex);
  launches_until_failure = launches;
}

std::uint64_t nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Counters counters() {
  const std::lock_guard lock(device_mutex);
  return tally;
}

void reset_counters() {
  const std::lock_guard lock(device_mutex);
  tally = {};
}

}  // namespace emulator
