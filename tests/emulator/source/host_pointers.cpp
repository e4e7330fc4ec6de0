#include "host_pointers.hpp"

#include <pthread.h>

#include <cstdint>
#include <cstring>
#include <functional>

#include "page_guard.hpp"
#include "sanitizer.hpp"
#include "state.hpp"

namespace emulator::detail {
namespace {

using Bytes = std::span<std::byte>;

// Where x86-64 Linux and the sanitizer put heap, stacks and globals. The lower bound rules out most numbers
// cheaply; beyond the upper one, the sanitizer aborts when asked.
bool could_be_host_address(const std::byte* word) {
  const auto address = reinterpret_cast<std::uintptr_t>(word);
  return address >= 0x5000'0000'0000 && address < 0x8000'0000'0000 && !in_device_range(word);
}

bool contains(Bytes region, const std::byte* address) {
  return std::greater_equal{}(address, region.data()) && std::less{}(address, region.data() + region.size());
}

Bytes find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* bottom = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(bottom), bytes};
}

// A region that holds the object at this address, or nothing.
Bytes region_around(std::byte* address, const void* launch_frame) {
  thread_local const Bytes stack = find_own_stack();
  if (contains(stack, address)) {
    return std::greater<const void*>{}(address, launch_frame) ? Bytes(address, stack.data() + stack.size())
                                                              : Bytes{};
  }
  void* begin = nullptr;
  std::size_t bytes = 0;
  char name[1];
  __asan_locate_address(address, name, sizeof(name), &begin, &bytes);
  const Bytes region(static_cast<std::byte*>(begin), bytes);
  return contains(region, address) ? region : Bytes{};
}

// An object ends at its red zone. Leaving what is poisoned alone also makes the poisoning reversible.
Bytes up_to_poison(Bytes region) {
  auto* poisoned = static_cast<std::byte*>(__asan_region_is_poisoned(region.data(), region.size()));
  return poisoned != nullptr ? Bytes(region.data(), poisoned) : region;
}

}  // namespace

HiddenHostObjects::HiddenHostObjects(const void* arguments, std::size_t bytes, const void* launch_frame) {
  if (!sanitizer_present() || arguments == nullptr) return;
  std::byte* word = nullptr;
  for (std::size_t offset = 0; offset + sizeof(word) <= bytes; offset += sizeof(word)) {
    std::memcpy(static_cast<void*>(&word), static_cast<const std::byte*>(arguments) + offset, sizeof(word));
    if (!could_be_host_address(word) || is_pinned(word)) continue;
    const Bytes object = up_to_poison(region_around(word, launch_frame));
    if (!object.empty()) hidden_.push_back(object);
  }
  for (const Bytes object : hidden_) poison(object.data(), object.size());
}

HiddenHostObjects::~HiddenHostObjects() {
  for (const Bytes object : hidden_) unpoison(object.data(), object.size());
}

}  // namespace emulator::detail
