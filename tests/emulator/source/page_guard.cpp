#include "page_guard.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "sanitizer.hpp"
#include "state.hpp"

namespace emulator::detail {
namespace {

// mprotect's cost grows with the number of pages, so the range is made of whole huge ones.
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

std::byte* reserve_range() {
  const std::size_t bytes = device_range_bytes + huge_page_bytes;
  void* memory = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) abort_with("cannot reserve address space for device memory");
  madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory) + -reinterpret_cast<std::uintptr_t>(memory) % huge_page_bytes;
}

int allocate_key() {
  const char* setting = std::getenv("FARFIELD_PAGE_GUARD");
  if (setting != nullptr && std::string_view(setting) == "mprotect") return -1;
  return pkey_alloc(0, PKEY_DISABLE_ACCESS);
}

std::byte* const range = reserve_range();
const int protection_key = allocate_key();  // Negative if there is none.
std::size_t usable_bytes = 0;

void allow_access(bool allowed) {
  const int status = protection_key >= 0
                         ? pkey_set(protection_key, allowed ? 0 : PKEY_DISABLE_ACCESS)
                         : mprotect(range, usable_bytes, allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
  if (status != 0) abort_with("cannot change the protection of device memory");
}

}  // namespace

std::byte* device_range() { return range; }

bool in_device_range(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(range) <
         device_range_bytes;
}

bool extend_device_range(std::size_t bytes) {
  if (bytes <= usable_bytes) return true;
  if (bytes > device_range_bytes) return false;
  bytes += -bytes % huge_page_bytes;
  if (protection_key >= 0 && pkey_mprotect(range, bytes, PROT_READ | PROT_WRITE, protection_key) != 0) {
    return false;
  }
  poison(range + usable_bytes, bytes - usable_bytes);
  usable_bytes = bytes;
  return true;
}

DeviceAccess::DeviceAccess() { allow_access(true); }
DeviceAccess::~DeviceAccess() { allow_access(false); }

}  // namespace emulator::detail
