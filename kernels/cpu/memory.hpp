// Host memory for buffers.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A SIMD load that starts inside a buffer may read this far past its end.
inline constexpr std::size_t overread_bytes = 256;

struct CurrentGpu {
  explicit CurrentGpu(int /*ordinal*/) {}
};

inline void* allocate_bytes(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  const std::size_t alignment = bytes >= huge_page ? huge_page : cache_line;
  const std::size_t padded = round_up(bytes + overread_bytes, alignment);
  void* memory = std::aligned_alloc(alignment, padded);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Huge pages spare a first call most of its page faults, and the gathers most of their TLB misses.
  if (alignment == huge_page) madvise(memory, padded, MADV_HUGEPAGE);
#endif
  return memory;
}

inline void* allocate_shareable(std::size_t bytes) { return allocate_bytes(bytes); }

inline void free_bytes(void* memory) { std::free(memory); }

}  // namespace farfield::FARFIELD_BACKEND
