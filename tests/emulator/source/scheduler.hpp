// Runs a grid, one block after another and one thread at a time.
//
// The thread that runs is always the earliest, in the thread order, that can. So a warp gets as far ahead of
// the others as the kernel's barriers allow, which is what exposes a missing one. A fiber runs thread after
// thread as plain calls; only a thread that waits keeps its fiber, and makes the next take another.
//
// A thread's number is its linear index in the block.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace emulator::detail {

inline constexpr unsigned max_block_threads = 1024;
inline constexpr std::size_t max_shared_bytes = 48 * 1024;

// Returns why the kernel failed, or null.
const char* run_grid(const cudaLaunchConfig_t& config, const Kernel& kernel);

// The rest is called from inside a kernel.

unsigned running_thread();

// Those of this block that have not returned, started or not.
unsigned live_threads();

// Returns once the running thread has been woken, which it may have been already, and its turn has come.
void wait();
void wake(unsigned thread);

// Ends the launch, leaving its threads where they are. No destructor runs, so the reason is not a string.
[[noreturn, gnu::format(printf, 1, 2)]] void abandon_grid(const char* format, ...);

}  // namespace emulator::detail
