// Where the expansions of a run of boxes lie.
#pragma once

#include "kernels/backend.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A row for each box and channel. The parts of one set lie side by side, and the sets one after another.
template <class Real>
struct Rows {
  Real* data = nullptr;
  int first = 0;  ///< The box of the first row.
  int count = 0;  ///< With one more than there are boxes, which stays zero.
  int length = 0;
  int parts = 1;
  int sets = 1;

  [[nodiscard]] constexpr int stride() const { return parts * length; }
  [[nodiscard]] constexpr int64_t size() const { return int64_t{sets} * count * stride(); }

  [[nodiscard]] constexpr Real* channel(int index) const {
    return data + int64_t{index / parts} * count * stride() + index % parts * length;
  }

  [[nodiscard]] Rows of_set(int set) const { return {channel(set * parts), first, count, length, parts}; }

  [[nodiscard]] Rows in(Real* room) const {
    Rows placed = *this;
    placed.data = room;
    return placed;
  }

  [[nodiscard]] Rows in(Device& device, Buffer<Real>& buffer) const {
    return in(buffer.reserve(device, size()));
  }

  Rows clear(Device& device) const {
    device.clear(data, size());
    return *this;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
