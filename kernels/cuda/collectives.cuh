// Scans and reductions in one launch each, on CUB's block algorithms. CUB's device-wide ones need their
// length on the host, and would be two nodes of a graph.
#pragma once

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/threads.cuh"

namespace farfield::FARFIELD_BACKEND {

inline constexpr int collective_threads = 256;
inline constexpr int collective_blocks = 1024;

/// Where the blocks of one launch meet. It starts as zeros, and each launch leaves all but `partials` so.
struct Meeting {
  int tickets;
  int finished;
  int64_t totals[collective_blocks];  ///< Of a scan's stretch, plus 1.
  alignas(16) std::byte partials[64 * collective_blocks];
};

/// Whether this block is the last of `blocks` to get here. It then sees what the others' first threads wrote.
FARFIELD_INLINE bool finishes_last(Meeting* meeting, int blocks) {
  bool last = false;
  if (thread_in_block() == 0) {
    __threadfence();
    last = atomicAdd(&meeting->finished, 1) == blocks - 1;
    if (last) meeting->finished = 0;
    __threadfence();
  }
  return __syncthreads_or(last) != 0;
}

template <class T>
struct Merge {
  FARFIELD_INLINE T operator()(const T& a, const T& b) const { return T::merge(a, b); }
};

template <class T, class ValueOf>
struct Reduce : TaskShape {
  using Block = cub::BlockReduce<T, collective_threads>;
  static constexpr int threads = collective_threads;
  static constexpr std::size_t shared_bytes = sizeof(typename Block::TempStorage);
  static_assert(sizeof(T) * collective_blocks <= sizeof(Meeting::partials));

  int count;
  ValueOf value_of;
  T* result;
  Meeting* meeting;

  FARFIELD_INLINE void operator()() const {
    auto& storage = shared_memory<typename Block::TempStorage>();
    T* partials = reinterpret_cast<T*>(meeting->partials);
    T total{};
    for (int64_t index = thread_in_grid(); index < count; index += threads_in_grid()) {
      total = T::merge(total, value_of(static_cast<int>(index)));
    }
    total = Block(storage).Reduce(total, Merge<T>{});
    if (blocks_in_grid() > 1) {
      if (thread_in_block() == 0) partials[block_in_grid()] = total;
      if (!finishes_last(meeting, blocks_in_grid())) return;
      total = T{};
      for (int block = thread_in_block(); block < blocks_in_grid(); block += threads) {
        total = T::merge(total, partials[block]);
      }
      total = Block(storage).Reduce(total, Merge<T>{});
    }
    if (thread_in_block() == 0) *result = total;
  }
};

/// Each block adds up a stretch, waits for the totals of the stretches before it, and scans its own.
/// Stretches go by ticket, so a block only waits for blocks that have started.
template <class T, class SizeOf>
struct Scan : TaskShape {
  using Block = cub::BlockScan<T, collective_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  struct Shared {
    typename Block::TempStorage storage;
    int ticket;
  };
  static constexpr int threads = collective_threads;
  static constexpr std::size_t shared_bytes = sizeof(Shared);

  Range range;
  SizeOf size_of;
  T* bookmarks;
  Meeting* meeting;

  FARFIELD_INLINE void operator()() const {
    const int count = range.end();
    const int length = round_up(count / blocks_in_grid() + 1, threads);
    const int stretches = count / length + 1;
    if (block_in_grid() >= stretches) return;
    auto& shared = shared_memory<Shared>();
    if (thread_in_block() == 0) shared.ticket = atomicAdd(&meeting->tickets, 1);
    __syncthreads();
    const int ticket = shared.ticket;
    const Run own{ticket * length, std::min(ticket * length + length, count + 1)};

    T sum = 0;
    for (int index = own.begin + thread_in_block(); index < own.end; index += threads) {
      sum += bookmarks[index] = index < count ? size_of(index) : 0;
    }
    volatile int64_t* totals = meeting->totals;
    sum = block_total(sum);
    if (thread_in_block() == 0) totals[ticket] = int64_t{sum} + 1;
    T before = 0;
    for (int other = thread_in_block(); other < ticket; other += threads) {
      int64_t total = 0;
      while (total == 0) total = totals[other];
      before += static_cast<T>(total - 1);
    }
    scan_stretch(own, block_total(before));

    if (!finishes_last(meeting, stretches)) return;
    for (int other = thread_in_block(); other < stretches; other += threads) totals[other] = 0;
    if (thread_in_block() == 0) meeting->tickets = 0;
  }

 private:
  /// Replaces `value` by the sum over the threads before this one, and returns the sum over all.
  FARFIELD_INLINE static T scan_block(T& value) {
    T total;
    Block(shared_memory<Shared>().storage).ExclusiveSum(value, value, total);
    __syncthreads();
    return total;
  }

  FARFIELD_INLINE static T block_total(T value) { return scan_block(value); }

  FARFIELD_INLINE void scan_stretch(Run own, T before) const {
    constexpr int each = 4;
    for (int first = own.begin; first < own.end; first += each * threads) {
      const int mine = first + each * thread_in_block();
      T sizes[each];
      T sum = 0;
      FARFIELD_UNROLL
      for (int step = 0; step < each; ++step)
        sum += sizes[step] = mine + step < own.end ? bookmarks[mine + step] : 0;
      const T total = scan_block(sum);
      FARFIELD_UNROLL
      for (int step = 0; step < each; ++step) {
        if (mine + step < own.end) bookmarks[mine + step] = before + sum;
        sum += sizes[step];
      }
      before += total;
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
