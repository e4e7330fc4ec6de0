// The pages that hold device memory. They are one range, and touching it faults unless a DeviceAccess lives.
//
// Where the processor has protection keys, access is a register write and is granted to one host thread.
// Elsewhere, or with FARFIELD_PAGE_GUARD=mprotect, it costs two system calls and is granted to all of them.
#pragma once

#include <cstddef>

namespace emulator::detail {

// Address space only. Well above the device's size, to leave room for gaps and freed allocations.
inline constexpr std::size_t device_range_bytes = std::size_t{64} << 30;

std::byte* device_range();
bool in_device_range(const void* pointer);

// Makes at least the first `bytes` of the range usable, poisoning what is new. False if the host refuses.
bool extend_device_range(std::size_t bytes);

class DeviceAccess {
 public:
  DeviceAccess();
  ~DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
};

}  // namespace emulator::detail
