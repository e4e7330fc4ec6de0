// The `list` primitive on a GPU, in two walks: each row is counted, the counts are scanned, and each row is
// filled.
#pragma once

#include <algorithm>

#include "kernels/cuda/threads.cuh"

namespace farfield::FARFIELD_BACKEND {

template <class Row>
struct CountRow {
  Row row;

  FARFIELD_INLINE int64_t operator()(int index) const {
    int64_t count = 0;
    row(index, [&](const auto& /*entry*/) { ++count; });
    return count;
  }
};

/// A warp fills 32 rows, which are adjacent, through shared memory. Written by each lane alone, a large list
/// would reach the card's memory in parts of lines.
template <class Row, class Entry>
struct FillRows {
  static constexpr int threads = warp_size;
  static constexpr int blocks = 0;
  static constexpr int tile_entries = 896;
  using Tile = Entry[tile_entries];
  static constexpr std::size_t shared_bytes = sizeof(Tile);

  Row row;
  Range rows;
  const int64_t* bookmarks;
  Entry* entries;
  int64_t room;
  int64_t* total;

  FARFIELD_INLINE void operator()() const {
    const int count = rows.end();
    if (thread_in_grid() == 0 && count > 0) *total = bookmarks[count];
    if (bookmarks[count] > room) return;
    Tile& tile = shared_memory<Tile>();
    for (int first = block_in_grid() * warp_size; first < count; first += blocks_in_grid() * warp_size) {
      const int index = first + lane_in_warp();
      const int64_t start = bookmarks[first];
      const int64_t length =
          std::min<int64_t>(bookmarks[std::min(first + warp_size, count)] - start, tile_entries);
      if (index < count && bookmarks[index + 1] > bookmarks[index]) {
        int64_t next = bookmarks[index] - start;
        row(index, [&](const Entry& entry) {
          if (next < tile_entries) {
            tile[next] = entry;
          } else {
            entries[start + next] = entry;
          }
          ++next;
        });
      }
      __syncwarp();
      for (int place = lane_in_warp(); place < length; place += warp_size)
        entries[start + place] = tile[place];
      __syncwarp();
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
