// A sparse matrix where a device can read it.
//
// Rows come in bands of `height`, which share their columns. An entry has a column and a value for each row
// of its band: all the real parts, and then any imaginary ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace farfield::bem {

/// The rows in a band of near entries. They are integrated and applied in SIMD lanes.
inline constexpr int band_height = 8;

template <class T>
struct Array {
  std::shared_ptr<void> memory;
  std::size_t size = 0;

  [[nodiscard]] T* data() const { return static_cast<T*>(memory.get()); }
  [[nodiscard]] std::size_t bytes() const { return size * sizeof(T); }
};

struct Sparse {
  int rows = 0;
  int columns = 0;
  int bands = 0;
  int height = 1;  ///< 1 or `band_height`.
  bool complex = false;
  bool single = false;  ///< Only in tall bands.

  Array<std::int64_t> bookmarks;  ///< Into the entries, for each band. Empty where each has one entry.
  Array<int> column_of;
  Array<std::byte> values;
  Array<int> row_of;  ///< For each row of each band; -1 for padding. Empty where the rows are in order.

  [[nodiscard]] bool empty() const { return column_of.size == 0; }
  [[nodiscard]] int entry_values() const { return height * (complex ? 2 : 1); }
  [[nodiscard]] std::size_t bytes() const {
    return bookmarks.bytes() + column_of.bytes() + values.bytes() + row_of.bytes();
  }
};

/// Vectors of doubles that lie end to end.
struct Batch {
  int parts = 1;  ///< 2 for complex numbers.
  int sets = 1;

  [[nodiscard]] std::size_t doubles(std::size_t length) const { return length * parts * sets; }
};

}  // namespace farfield::bem
