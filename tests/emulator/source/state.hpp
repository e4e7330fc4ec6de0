// What every part of the emulator shares: the lock, the settings, the counters, and the way to fail.
#pragma once

#include <cuda_runtime.h>

#include <emulator.hpp>
#include <mutex>
#include <string>

namespace emulator::detail {

// Held for the whole of a runtime call, a kernel's run included. It guards all of the emulator's state.
extern std::mutex device_mutex;

extern Counters tally;
extern ThreadOrder order;
extern std::size_t memory_limit;
extern int double_slowdown;
extern int launches_until_failure;

// Records the error as the calling host thread's latest, and returns it.
cudaError_t fail(cudaError_t error, const std::string& reason);

// For what no CUDA error code describes: the emulator itself cannot go on.
[[noreturn]] void abort_with(const char* reason);

// Also notes the stream's use.
cudaError_t check_stream(cudaStream_t stream);

bool is_pinned(const void* pointer);

// With the lock held.
cudaError_t run_kernel(const cudaLaunchConfig_t* config, const Kernel& kernel);

}  // namespace emulator::detail
