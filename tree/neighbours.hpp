// Finds each box's neighbours on its own level, from its parent's neighbours and their child masks.
#pragma once

#include <algorithm>

#include "kernels/backend.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

inline void find_neighbours(Device& device, Range level, const Box* boxes, int* neighbours,
                            unsigned* leaf_neighbours) {
  const auto find = [=] FARFIELD_DEVICE(int box) {
    const int parent = boxes[box].parent;
    const int octant = boxes[box].octant;
    unsigned leaves = 0;
    int* row = neighbours + int64_t{box} * directions;
    for (int direction = 0; direction < directions && parent < 0; ++direction)
      row[direction] = direction == own_direction ? box : -1;
    if (parent < 0) {
      leaf_neighbours[box] = boxes[box].is_leaf() ? 1U << own_direction : 0;
      return;
    }
    // Eight of the parent's neighbours touch the box. In its own mirror image, they are the same for each
    // child.
    FARFIELD_UNROLL
    for (int side = 0; side < 8; ++side) {
      const auto outwards = [&](int axis) { return 2 * (octant >> axis & 1) - 1; };
      const auto direction_of = [&](int x, int y, int z) {
        return own_direction + x * outwards(0) + 3 * y * outwards(1) + 9 * z * outwards(2);
      };
      const int uncle =
          neighbours[int64_t{parent} * directions + direction_of(side & 1, side >> 1 & 1, side >> 2)];
      const Box& holder = boxes[std::max(uncle, 0)];
      const unsigned children = uncle < 0 ? 0 : holder.children();
      FARFIELD_UNROLL
      for (int inwards = 0; inwards < 8; ++inwards) {
        if ((inwards & side) != 0) continue;
        const auto step = [&](int axis) { return (side >> axis & 1) - (inwards >> axis & 1); };
        const int direction = direction_of(step(0), step(1), step(2));
        const int place = octant ^ side ^ inwards;
        const int present = static_cast<int>(children >> place & 1);
        const int found = present * (holder.first_child + count_bits(children & ((1U << place) - 1)));
        row[direction] = found + present - 1;
        leaves |= static_cast<unsigned>(present & (boxes[found].is_leaf() ? 1 : 0)) << direction;
      }
    }
    leaf_neighbours[box] = leaves;
  };
  device.for_each("neighbours", level, find, Weight::heavy);
}

}  // namespace farfield::FARFIELD_BACKEND
