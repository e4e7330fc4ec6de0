// Finds each box's neighbours on its own level, from its parent's neighbours and their child masks.
#pragma once

#include <algorithm>
#include <climits>

#include "kernels/backend.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A box at a time, which suits a CPU.
inline void find_by_box(Device& device, Range level, const Box* boxes, int* neighbours,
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

/// A neighbour at a time, which gives a GPU more threads, shorter waits and adjacent writes.
inline void find_by_direction(Device& device, Range level, const Box* boxes, int* neighbours) {
  const Range entries{level.limit * directions, level.last, level.first, directions};
  device.for_each("neighbours", entries, [=] FARFIELD_DEVICE(int index) {
    const int box = index / directions;
    const int direction = index % directions;
    int found = direction == own_direction ? box : -1;
    if (const int parent = boxes[box].parent; parent >= 0) {
      const Relative place =
          relative_to_parent(boxes[box].octant, direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1);
      const int uncle = neighbours[int64_t{parent} * directions + place.direction];
      found = uncle >= 0 && (boxes[uncle].children() >> place.octant & 1) != 0
                  ? boxes[uncle].child(place.octant)
                  : -1;
    }
    neighbours[int64_t{box} * directions + direction] = found;
  });
}

inline void mark_leaves(Device& device, Range all, const Box* boxes, const int* neighbours,
                        unsigned* leaf_neighbours) {
  device.for_each("mark leaves", all, [=] FARFIELD_DEVICE(int box) {
    unsigned leaves = 0;
    FARFIELD_UNROLL
    for (int direction = 0; direction < directions; ++direction) {
      const int found = neighbours[int64_t{box} * directions + direction];
      leaves |= (found >= 0 ? 1U : 0U) * (boxes[std::max(found, 0)].is_leaf() ? 1U : 0U) << direction;
    }
    leaf_neighbours[box] = leaves;
  });
}

/// For each of `levels`, whose bookmarks into `all` the boxes are `level_begin`.
inline void find_neighbours(Device& device, Range all, int levels, const int* level_begin, const Box* boxes,
                            int* neighbours, unsigned* leaf_neighbours) {
  const bool by_direction = Device::runs_behind && all.limit <= INT_MAX / directions;
  for (int level = 0; level < levels; ++level) {
    const Range on_level = between(level_begin, level, most_on_level(level, all.limit));
    by_direction ? find_by_direction(device, on_level, boxes, neighbours)
                 : find_by_box(device, on_level, boxes, neighbours, leaf_neighbours);
  }
  if (by_direction) mark_leaves(device, all, boxes, neighbours, leaf_neighbours);
}

}  // namespace farfield::FARFIELD_BACKEND
