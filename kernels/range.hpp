// Runs of indices, and the ranges that the primitives loop over.
#pragma once

#include <cstdint>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

using std::int64_t;

struct Run {
  int begin = 0;
  int end = 0;
  [[nodiscard]] constexpr int size() const { return end - begin; }
};

/// Indices whose bounds may be known only on the device. The host knows `limit`, the most there can be.
struct Range {
  int limit = 0;
  const int* last = nullptr;   ///< Null means `limit`.
  const int* first = nullptr;  ///< Null means 0.
  int scale = 1;               ///< Both are multiplied by this.

  [[nodiscard]] FARFIELD_DEVICE int begin() const { return first != nullptr ? *first * scale : 0; }
  [[nodiscard]] FARFIELD_DEVICE int end() const { return last != nullptr ? *last * scale : limit; }
};

/// The indices from `bookmarks[index]` to `bookmarks[index + 1]`.
inline Range between(const int* bookmarks, int index, int limit) {
  return {limit, bookmarks + index + 1, bookmarks + index};
}

/// How much one index of a loop costs. The CPU shares a light loop among threads only when it is long.
enum class Weight { light, heavy };

template <class Integer>
constexpr Integer divide_up(Integer count, Integer step) {
  return (count + step - 1) / step;
}

template <class Integer>
constexpr Integer round_up(Integer count, Integer step) {
  return divide_up(count, step) * step;
}

/// The bounds of part `part` when `count` items are cut into `parts` even parts.
constexpr Run part_of(int count, int part, int parts) {
  return {static_cast<int>(int64_t{count} * part / parts),
          static_cast<int>(int64_t{count} * (part + 1) / parts)};
}

}  // namespace farfield::FARFIELD_BACKEND
