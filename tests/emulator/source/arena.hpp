// Places allocations in the device range. Each starts as garbage at a multiple of 256 bytes, and every byte
// outside a live allocation is poisoned.
#pragma once

#include <cstddef>

namespace emulator::detail {

// Null if there is no room.
void* allocate(std::size_t bytes);

// False unless the pointer is the start of a live allocation.
bool release(void* pointer);

// Whether the bytes lie within one live allocation.
bool is_allocated(const void* pointer, std::size_t bytes);

std::size_t allocated_bytes();

}  // namespace emulator::detail
