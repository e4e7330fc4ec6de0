// Finds each box's neighbours on its own level, from its parent's neighbours and their child masks.
#pragma once

#include "kernels/backend.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

inline void find_neighbours(Device& device, Range level, const Box* boxes, int* neighbours,
                            unsigned* leaf_neighbours) {
  const auto find = [=] FARFIELD_DEVICE(int box) {
    const int parent = boxes[box].parent;
    const int octant = boxes[box].octant;
    unsigned leaves = 0;
    for (int direction = 0; direction < directions; ++direction) {
      int found = direction == own_direction ? box : -1;
      if (parent >= 0) {
        const Relative place = relative_to_parent(octant, step_along(direction, 0), step_along(direction, 1),
                                                  step_along(direction, 2));
        const int uncle = neighbours[int64_t{parent} * directions + place.direction];
        if (uncle >= 0 && (boxes[uncle].children() >> place.octant & 1) != 0) {
          found = boxes[uncle].child(place.octant);
        }
      }
      neighbours[int64_t{box} * directions + direction] = found;
      if (found >= 0 && boxes[found].is_leaf()) leaves |= 1U << direction;
    }
    leaf_neighbours[box] = leaves;
  };
  device.for_each("neighbours", level, find, Weight::heavy);
}

}  // namespace farfield::FARFIELD_BACKEND
