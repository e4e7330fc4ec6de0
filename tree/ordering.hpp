// Puts the leaves, and then the points, in Morton order.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend.hpp"
#include "tree/sorted_points.hpp"
#include "tree/subdivision.hpp"

namespace farfield::FARFIELD_BACKEND {

struct BoxOrder {
  int* leaves;        ///< In Morton order.
  int* branches;      ///< Level by level.
  int* leaf_ranks;    ///< For each leaf, its place in `leaves`.
  int* branch_ranks;  ///< For each box and one more, the branches before it.
};

/// The leaves that come before `leaf` in Morton order. On each level they lie before one box: an ancestor, or
/// the first that descends from a later branch.
FARFIELD_INLINE int leaves_before(int leaf, const Box* boxes, const BoxOrder& order,
                                  const BuildState& state) {
  const auto before = [&](int box, int level) {
    return box - order.branch_ranks[box] - (state.level_begin[level] - state.branch_begin[level]);
  };
  int count = 0;
  for (int box = leaf, level = boxes[leaf].level; box >= 0; box = boxes[box].parent)
    count += before(box, level--);
  for (int box = leaf, level = boxes[leaf].level + 1; level < state.status.levels; ++level) {
    const int rank = order.branch_ranks[box];
    box = rank < state.status.branches ? boxes[order.branches[rank]].first_child : state.status.boxes;
    count += before(box, level);
  }
  return count;
}

inline void order_boxes(Device& device, const Subdivision& work, const BoxOrder& order) {
  BuildState* state = work.state;
  const Box* boxes = work.boxes;
  const Range all{work.box_room, &state->status.boxes};
  device.scan(
      "rank branches", all, [=] FARFIELD_DEVICE(int box) { return boxes[box].is_leaf() ? 0 : 1; },
      order.branch_ranks);
  device.for_each("list branches", all, [=] FARFIELD_DEVICE(int box) {
    const int rank = order.branch_ranks[box];
    if (!boxes[box].is_leaf()) order.branches[rank] = box;
    if (box == state->level_begin[boxes[box].level]) state->branch_begin[boxes[box].level] = rank;
    if (box == 0) {
      state->status.branches = order.branch_ranks[all.end()];
      state->status.leaves = all.end() - state->status.branches;
    }
  });
  device.for_each("list leaves", all, [=] FARFIELD_DEVICE(int box) {
    if (!boxes[box].is_leaf()) return;
    const int rank = leaves_before(box, boxes, order, *state);
    order.leaves[rank] = box;
    order.leaf_ranks[box] = rank;
  });
}

/// Sorts one kind of point by leaf, and sets `leaf_begin` to the leaves' bookmarks into the stored points.
/// The members end up in the values of `arrays`, and their points where the subdivision had their homes.
inline SortedPoints sort_points(Device& device, const Subdivision& work, int kind, BoxOrder order,
                                int leaf_room, SortArrays arrays, PointArrays points, int* leaf_begin) {
  TreeStatus* status = &work.state->status;
  const Cloud cloud = work.clouds.of[kind];
  const Box* boxes = work.boxes;
  const int* fates = work.fates;
  const int leaf_size = work.leaf_size;
  const auto stored_in = [=] FARFIELD_DEVICE(int rank) {
    const int members = boxes[order.leaves[rank]].points[kind].size();
    return members > leaf_size ? 1 : members;
  };
  device.scan("leaf bookmarks", {work.box_room, &status->leaves}, stored_in, leaf_begin);
  int* point_in = work.homes[kind];
  int* member_in = arrays.values;
  // The sort runs whatever the outcome. With equal keys it leaves the members of the tree before in their
  // order.
  device.for_each("leaf keys", {cloud.count}, [=] FARFIELD_DEVICE(int member) {
    const int home = point_in[member];
    arrays.keys[member] = status->boxes > 0 ? order.leaf_ranks[~(home < 0 ? home : fates[home])] : 0;
    if (status->outcome != Outcome::bad_points) arrays.values[member] = member;
  });
  device.sort("sort points", arrays, cloud.count, std::bit_width(static_cast<unsigned>(leaf_room - 1)));
  device.for_each("store points", {cloud.count}, [=] FARFIELD_DEVICE(int slot) {
    const int member = arrays.values[slot];
    if (member_in != arrays.values) member_in[slot] = member;
    if (status->boxes == 0 || status->leaves > leaf_room) return;
    if (slot < cloud.count - prefetch_distance) {
      cloud.coordinates.prefetch(3 * int64_t{arrays.values[slot + prefetch_distance]});
    }
    const double position[] = {cloud(member, 0), cloud(member, 1), cloud(member, 2)};
    const int rank = arrays.keys[slot];
    const int point = leaf_begin[rank] + (slot - boxes[order.leaves[rank]].points[kind].begin);
    const int end = leaf_begin[rank + 1];
    point_in[slot] = std::min(point, end - 1);
    if (point >= end) return;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) points.axis[axis][point] = position[axis];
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
