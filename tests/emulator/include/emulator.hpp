// What a test can set and observe in the emulated device. The state is one for the whole process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#pragma GCC visibility push(default)
namespace emulator {

// The order of threads in a block and of blocks in a grid. A correct kernel cannot tell them apart.
enum class ThreadOrder { forward, reverse };

// Starts as FARFIELD_THREAD_ORDER=forward|reverse says, or else as forward.
ThreadOrder thread_order();
void set_thread_order(ThreadOrder new_order);

inline constexpr std::size_t default_memory_limit = std::size_t{8} << 30;

// The device's total memory in bytes, which includes what is allocated already.
void set_memory_limit(std::size_t bytes);

// How many times slower than single precision the card says its double precision is. It starts as 2.
void set_double_slowdown(int ratio);

// So many more kernels run, and the next is refused once. -1 for none.
void fail_launch_after(int launches);

// Fresh memory repeats this word: a NaN in either precision, and as an integer neither a valid index
// nor a likely sentinel.
inline constexpr std::uint32_t garbage_word = 0x7FFBA5C3;

struct Copies {
  std::size_t count = 0;
  std::size_t bytes = 0;
};

struct Graphs {
  std::size_t made = 0;
  std::size_t nodes_updated = 0;
  std::size_t launches = 0;
  std::size_t kernels = 0;  // That those launches ran.
};

// Calls that succeeded, from every host thread.
struct Counters {
  std::size_t launches = 0;  // Kernels and CUB algorithms, outside graphs.
  Graphs graphs;
  std::size_t tensor_products = 0;
  std::size_t allocations = 0;       // On the device, or pinned.
  std::size_t synchronisations = 0;  // cuda*Synchronize, and the blocking cudaMemcpy.
  Copies host_to_device;
  Copies device_to_host;
  std::size_t pageable_bytes = 0;  // Of those copies, what was not in pinned memory.
  std::set<const void*> streams;   // That were given work.
  std::set<std::string> ranges;    // NVTX's.
};

Counters counters();
void reset_counters();

}  // namespace emulator
#pragma GCC visibility pop
