// AddressSanitizer's interface. The symbols are weak, and null in a process that runs without it.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* begin, std::size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* begin, std::size_t bytes);
[[gnu::weak]] void* __asan_region_is_poisoned(void* begin, std::size_t bytes);
[[gnu::weak]] const char* __asan_locate_address(void* address, char* name, std::size_t name_bytes,
                                                void** region, std::size_t* region_bytes);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** previous_bottom,
                                                   std::size_t* previous_bytes);
}
// NOLINTEND(bugprone-reserved-identifier)
#pragma GCC visibility pop

namespace emulator::detail {

inline bool sanitizer_present() { return &__asan_poison_memory_region != nullptr; }

inline void poison(const void* begin, std::size_t bytes) {
  if (sanitizer_present()) __asan_poison_memory_region(begin, bytes);
}

inline void unpoison(const void* begin, std::size_t bytes) {
  if (sanitizer_present()) __asan_unpoison_memory_region(begin, bytes);
}

}  // namespace emulator::detail
