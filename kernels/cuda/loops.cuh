// The tasks whose threads work alone, or nearly: a loop, a histogram, a fill.
#pragma once

#include "kernels/cuda/threads.cuh"

namespace farfield::FARFIELD_BACKEND {

/// Only reads the clock.
struct Nothing : TaskShape {
  FARFIELD_INLINE void operator()() const {}
};

template <class Body>
struct Loop : TaskShape {
  Range range;
  Body body;

  FARFIELD_INLINE void operator()() const {
    const int end = range.end();
    for (int64_t index = range.begin() + thread_in_grid(); index < end; index += threads_in_grid()) {
      body(static_cast<int>(index));
    }
  }
};

/// A block counts the first keys that it meets in shared memory. Those of a dense cluster will be among them,
/// so that it does not queue a million adds on one counter.
struct CountKeys : TaskShape {
  static constexpr int threads = 512;
  static constexpr int place_bits = 11;
  struct Tally {
    int keys[1 << place_bits];
    int counts[1 << place_bits];
  };
  static constexpr std::size_t shared_bytes = sizeof(Tally);

  Range range;
  const int* keys;
  int* counts;

  FARFIELD_INLINE void operator()() const {
    Tally& tally = shared_memory<Tally>();
    for (int place = thread_in_block(); place < 1 << place_bits; place += threads) {
      tally.keys[place] = -1;
      tally.counts[place] = 0;
    }
    __syncthreads();
    const int end = range.end();
    for (int64_t index = thread_in_grid(); index < end; index += threads_in_grid()) {
      const int key = keys[index];
      if (key < 0) continue;
      const unsigned place = key * 0x9E3779B1U >> (32 - place_bits);
      const int holder = atomicCAS(&tally.keys[place], -1, key);
      if (holder < 0 || holder == key) {
        atomicAdd(&tally.counts[place], 1);
      } else {
        atomicAdd(counts + key, 1);
      }
    }
    __syncthreads();
    for (int place = thread_in_block(); place < 1 << place_bits; place += threads) {
      if (tally.counts[place] > 0) atomicAdd(counts + tally.keys[place], tally.counts[place]);
    }
  }
};

/// Zeroes whole words, four at a time between the first and the last multiple of 16 bytes.
struct Clear : TaskShape {
  struct alignas(16) Quad {
    int words[4];
  };

  int* words;
  int64_t count;

  FARFIELD_INLINE void operator()() const {
    const auto before = static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(words) % sizeof(Quad) / 4);
    for (int64_t first = 4 * thread_in_grid() - before; first < count; first += 4 * threads_in_grid()) {
      if (first >= 0 && first + 4 <= count) {
        *reinterpret_cast<Quad*>(words + first) = {};
        continue;
      }
      for (int64_t word = first < 0 ? 0 : first; word < first + 4 && word < count; ++word) words[word] = 0;
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
