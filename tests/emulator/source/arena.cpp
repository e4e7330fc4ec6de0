#include "arena.hpp"

#include <sys/mman.h>

#include <cstring>
#include <deque>
#include <emulator.hpp>
#include <emulator/algorithm.hpp>
#include <iterator>
#include <map>

#include "page_guard.hpp"
#include "sanitizer.hpp"

namespace emulator::detail {
namespace {

constexpr std::size_t alignment = 256;
// An overrun longer than this may land unnoticed in the next allocation.
constexpr std::size_t gap_bytes = 4096;
// Freed addresses stay unused for this many frees, so that a pointer kept across a resize is caught.
constexpr std::size_t quarantine_length = 32;
// Larger allocations give their pages back to the host. Smaller ones keep them, to spare the page faults.
constexpr std::size_t large_bytes = std::size_t{16} << 20;
constexpr std::size_t largest_page_bytes = 65536;

struct Allocation {
  std::size_t bytes;
  bool live;
};

std::map<std::size_t, Allocation> allocations;  // By offset in the device range.
std::deque<std::size_t> quarantine;
std::size_t live_bytes = 0;

std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

std::size_t offset_of(const void* pointer) { return static_cast<const std::byte*>(pointer) - device_range(); }

std::size_t first_fit(std::size_t bytes) {
  std::size_t candidate = gap_bytes;
  for (const auto& [offset, allocation] : allocations) {
    if (candidate + bytes + gap_bytes <= offset) break;
    candidate = round_up(offset + allocation.bytes + gap_bytes, alignment);
  }
  return candidate;
}

void return_pages(std::size_t offset, std::size_t bytes) {
  const std::size_t begin = round_up(offset, largest_page_bytes);
  const std::size_t end = (offset + bytes) / largest_page_bytes * largest_page_bytes;
  madvise(device_range() + begin, end - begin, MADV_DONTNEED);
}

}  // namespace

void fill_with_garbage(void* memory, std::size_t bytes) {
  auto* first = static_cast<std::byte*>(memory);
  const std::size_t words = bytes / sizeof(garbage_word);
  const std::size_t rest = bytes % sizeof(garbage_word);
  for (std::size_t word = 0; word < words; ++word) {
    std::memcpy(first + word * sizeof(garbage_word), &garbage_word, sizeof(garbage_word));
  }
  if (rest != 0) std::memcpy(first + bytes - rest, &garbage_word, rest);
}

void* allocate(std::size_t bytes) {
  if (bytes > device_range_bytes) return nullptr;
  const std::size_t offset = first_fit(bytes);
  if (!extend_device_range(offset + bytes + gap_bytes)) return nullptr;
  allocations[offset] = {bytes, true};
  live_bytes += bytes;
  std::byte* memory = device_range() + offset;
  unpoison(memory, bytes);
  const DeviceAccess access;
  fill_with_garbage(memory, bytes);
  return memory;
}

bool release(void* pointer) {
  if (!in_device_range(pointer)) return false;
  const auto found = allocations.find(offset_of(pointer));
  if (found == allocations.end() || !found->second.live) return false;
  auto& [offset, allocation] = *found;
  allocation.live = false;
  live_bytes -= allocation.bytes;
  poison(pointer, round_up(allocation.bytes, alignment));
  if (allocation.bytes >= large_bytes) return_pages(offset, allocation.bytes);
  quarantine.push_back(offset);
  if (quarantine.size() > quarantine_length) {
    allocations.erase(quarantine.front());
    quarantine.pop_front();
  }
  return true;
}

bool is_allocated(const void* pointer, std::size_t bytes) {
  if (!in_device_range(pointer)) return false;
  const auto after = allocations.upper_bound(offset_of(pointer));
  if (after == allocations.begin()) return false;
  const auto& [offset, allocation] = *std::prev(after);
  return allocation.live && bytes <= allocation.bytes &&
         offset_of(pointer) - offset <= allocation.bytes - bytes;
}

std::size_t allocated_bytes() { return live_bytes; }

}  // namespace emulator::detail
