// Puts the leaves, and then the points, in Morton order.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend.hpp"
#include "tree/sorted_points.hpp"
#include "tree/subdivision.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The first index in a sorted array whose value is at least `value`.
FARFIELD_INLINE int first_at_least(const int* values, int count, int value) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = low + (high - low) / 2;
    if (values[middle] < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The boxes as two lists in one array: the leaves in Morton order, then the branches level by level.
struct BoxOrder {
  const int* boxes;
  const int* leaf_ranks;  ///< For each leaf, its place in `boxes`.
};

inline BoxOrder order_boxes(Device& device, const Subdivision& work, int level_room, SortArrays arrays) {
  BuildState* state = work.state;
  const Box* boxes = work.boxes;
  const int room = work.box_room;
  const int kinds = work.clouds.kinds;
  // The members before a leaf number it in Morton order. Branches sort after them, and spare room last.
  const int branch_key = work.clouds.total();
  device.for_each("box keys", {room}, [=] FARFIELD_DEVICE(int box) {
    arrays.values[box] = box;
    arrays.keys[box] = box < state->status.boxes ? branch_key : branch_key + 1;
    if (box < state->status.boxes && boxes[box].is_leaf()) {
      arrays.keys[box] = boxes[box].points[0].begin + (kinds == 2 ? boxes[box].points[1].begin : 0);
    }
  });
  device.sort("sort boxes", arrays, room, std::bit_width(static_cast<unsigned>(branch_key + 1)));
  device.for_each("branch bookmarks", {level_room + 1}, [=] FARFIELD_DEVICE(int level) {
    const int leaves = first_at_least(arrays.keys, room, branch_key);
    const int branches = state->status.boxes - leaves;
    state->branch_begin[level] = first_at_least(arrays.values + leaves, branches, state->level_begin[level]);
    if (level == 0) {
      state->status.leaves = leaves;
      state->status.branches = branches;
    }
  });
  device.for_each("rank leaves", {room, &state->status.leaves},
                  [=] FARFIELD_DEVICE(int rank) { arrays.spare_values[arrays.values[rank]] = rank; });
  return {arrays.values, arrays.spare_values};
}

/// Sorts one kind of point by leaf, and sets `leaf_begin` to the leaves' bookmarks into the stored points.
/// The keys of `arrays` are the subdivision's homes. The result is in the keys and values, not their spares.
inline SortedPoints sort_points(Device& device, const Subdivision& work, int kind, BoxOrder order,
                                SortArrays arrays, PointArrays points, int* leaf_begin) {
  TreeStatus* status = &work.state->status;
  const Cloud cloud = work.clouds.of[kind];
  const Box* boxes = work.boxes;
  const int* fates = work.fates;
  const int leaf_size = work.leaf_size;
  const auto stored_in = [=] FARFIELD_DEVICE(int rank) {
    const int members = boxes[order.boxes[rank]].points[kind].size();
    return members > leaf_size ? 1 : members;
  };
  device.scan("leaf bookmarks", {work.box_room, &status->leaves}, stored_in, leaf_begin);
  device.for_each("leaf keys", {cloud.count}, [=] FARFIELD_DEVICE(int member) {
    const int home = arrays.keys[member];
    arrays.keys[member] = status->boxes > 0 ? order.leaf_ranks[~(home < 0 ? home : fates[home])] : 0;
    arrays.values[member] = member;
  });
  int* point_in = arrays.keys;
  int* member_in = arrays.values;
  device.sort("sort points", arrays, cloud.count, std::bit_width(static_cast<unsigned>(work.box_room)));
  device.for_each("store points", {cloud.count}, [=] FARFIELD_DEVICE(int slot) {
    if (status->boxes == 0) return;
    if (slot < cloud.count - prefetch_distance) {
      cloud.coordinates.prefetch(3 * int64_t{arrays.values[slot + prefetch_distance]});
    }
    const int rank = arrays.keys[slot];
    const int point = leaf_begin[rank] + (slot - boxes[order.boxes[rank]].points[kind].begin);
    point_in[slot] = std::min(point, leaf_begin[rank + 1] - 1);
    if (member_in != arrays.values) member_in[slot] = arrays.values[slot];
    if (point >= leaf_begin[rank + 1]) return;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) points.axis[axis][point] = cloud(arrays.values[slot], axis);
  });
  return {points, 0, cloud.count, member_in, point_in};
}

/// Changes each box's runs from slots to stored points.
inline void renumber_boxes(Device& device, const Subdivision& work, BoxOrder order, const int* source_begin,
                           const int* target_begin) {
  TreeStatus* status = &work.state->status;
  Box* boxes = work.boxes;
  device.for_each("renumber boxes", {work.box_room, &status->boxes}, [=] FARFIELD_DEVICE(int box) {
    int first = box;
    int last = box;
    while (!boxes[first].is_leaf()) first = boxes[first].first_child;
    while (!boxes[last].is_leaf()) last = boxes[last].first_child + count_bits(boxes[last].children()) - 1;
    const Run leaves{order.leaf_ranks[first], order.leaf_ranks[last] + 1};
    boxes[box].points[0] = {source_begin[leaves.begin], source_begin[leaves.end]};
    boxes[box].points[1] = {target_begin[leaves.begin], target_begin[leaves.end]};
    if (box == 0) {
      status->points[0] = source_begin[leaves.end];
      status->points[1] = target_begin[leaves.end];
    }
  });
}

}  // namespace farfield::FARFIELD_BACKEND
