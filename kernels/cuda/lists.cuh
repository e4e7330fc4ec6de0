// The `list` primitive on a GPU, in two walks: each row is counted, the counts are scanned, and each row is
// filled.
#pragma once

#include "kernels/range.hpp"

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

template <class Row, class Entry>
struct FillRow {
  Row row;
  Range rows;
  const int64_t* bookmarks;
  Entry* entries;
  int64_t room;
  int64_t* total;

  FARFIELD_INLINE void operator()(int index) const {
    int64_t next = bookmarks[index];
    if (index == 0) *total = bookmarks[rows.end()];
    if (bookmarks[rows.end()] > room || bookmarks[index + 1] == next) return;
    row(index, [&](const Entry& entry) { entries[next++] = entry; });
  }
};

}  // namespace farfield::FARFIELD_BACKEND
