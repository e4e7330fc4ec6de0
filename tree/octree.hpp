// The adaptive octree, built wholly on the device. boxes.hpp says what always holds of it.
#pragma once

#include <algorithm>
#include <new>
#include <stdexcept>

#include "kernels/backend.hpp"
#include "kernels/transfer.hpp"
#include "tree/near_lists.hpp"
#include "tree/neighbours.hpp"
#include "tree/ordering.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A finished tree. The pointers lead to device memory that its `Octree` owns.
struct Tree {
  TreeStatus status;
  TreeView view;
  SortedPoints points[2];
  NearLists lists;
  const int* leaves = nullptr;        ///< In Morton order.
  const int* branches = nullptr;      ///< Level by level.
  const int* branch_begin = nullptr;  ///< Each level's bookmark into `branches`.

  [[nodiscard]] Range branches_on(int level) const { return between(branch_begin, level, status.branches); }
};

/// Room that most trees fit in.
inline TreeRoom first_room(int points, int leaf_size) {
  const auto boxes = static_cast<int>(std::min<int64_t>(int64_t{7} * points / leaf_size + 64, 1 << 30));
  return {tuning.spare_rounds,
          std::min(tuning.spare_levels, max_level + 1),
          boxes,
          {int64_t{20} * boxes, boxes, boxes}};
}

class Octree {
 public:
  /// `bounds` is on the device, and has no bad point. The clouds are not empty.
  const Tree& build(Device& device, const Clouds& clouds, const Bounds* bounds, TreeShape shape) {
    BuildState* state = state_.reserve(device, 1);
    choose_root(device, clouds, bounds, shape.leaf_size, root_work_.reserve(device, 1), &state->root);
    TreeRoom room = starting_room(clouds, shape);
    do {
      launch_build(device, clouds, shape, room);
      tree_.status = read(device, &state->status);
    } while (grow(room));
    last_room_ = room;
    last_points_ = clouds.total();

    tree_.view.root = tree_.status.root;
    tree_.branches = tree_.leaves + tree_.status.leaves;
    tree_.branch_begin = state->branch_begin;
    for (int kind = 0; kind < 2; ++kind) {
      SortedPoints& points = tree_.points[kind];
      points.count = tree_.status.points[kind];
      if (points.count == points.members) points.point_in = nullptr;
    }
    return tree_;
  }

  /// Shared with sums that build no tree.
  PointStorage point_storage[2];

  /// A build's working room, which is the owner's until the next build.
  Buffer<double> spare[2];

 private:
  /// Moving points give much the same tree again, so what was enough last time is tried first.
  [[nodiscard]] TreeRoom starting_room(const Clouds& clouds, TreeShape shape) const {
    return clouds.total() == last_points_ ? last_room_ : first_room(clouds.total(), shape.leaf_size);
  }

  /// Gives more of whatever the last build lacked. Returns false if it lacked nothing.
  bool grow(TreeRoom& room) const {
    const TreeStatus& status = tree_.status;
    if (status.outcome == Outcome::too_deep) {
      throw std::invalid_argument(
          "the points span more than 60 decades of distance, from the whole cloud to its densest cluster, "
          "or that cluster is under 1e-290 across, which are the limits of the tree; use the direct method");
    }
    if (status.outcome == Outcome::needs_rounds) room.rounds *= 2;
    if (status.outcome == Outcome::needs_boxes) {
      if (room.boxes > 1 << 29) throw std::bad_alloc();
      room.boxes *= 2;
    }
    if (status.levels > room.levels) room.levels = std::min(status.levels + 4, max_level + 1);
    bool again = status.outcome != Outcome::complete;
    for (int list = 0; list < 3; ++list) {
      if (status.entries[list] <= room.entries[list]) continue;
      room.entries[list] = status.entries[list] + status.entries[list] / 8;
      again = true;
    }
    return again;
  }

  void launch_build(Device& device, const Clouds& clouds, TreeShape shape, const TreeRoom& room) {
    const int most = std::max(clouds.of[0].count, clouds.of[1].count);
    int* sort_room = reinterpret_cast<int*>(spare[0].reserve(device, most));
    SortArrays point_sorts[2];
    PointArrays points[2];
    for (int kind = 0; kind < clouds.kinds; ++kind) {
      const int count = clouds.of[kind].count;
      point_sorts[kind] = {point_in_[kind].reserve(device, count), member_in_[kind].reserve(device, count),
                           sort_room, sort_room + most};
      points[kind] = point_storage[kind].reserve(device, count);
    }
    const Subdivision work = reserve_subdivision(device, clouds, shape, room, points);
    BuildState* state = work.state;
    subdivide(device, work, room);

    const BoxOrder order = order_boxes(device, work, room.levels, box_sort_.reserve(device, room.boxes));
    const int last_kind = clouds.kinds - 1;
    for (int kind = 0; kind <= last_kind; ++kind) {
      tree_.points[kind] = sort_points(device, work, kind, order, point_sorts[kind], points[kind],
                                       leaf_begin_[kind].reserve(device, room.boxes + 1));
    }
    tree_.points[target_kind] = tree_.points[last_kind];
    renumber_boxes(device, work, order, leaf_begin_[0].data(), leaf_begin_[last_kind].data());

    int* neighbours = neighbours_.reserve(device, int64_t{room.boxes} * directions);
    unsigned* leaf_neighbours = leaf_neighbours_.reserve(device, room.boxes);
    for (int level = 0; level < room.levels; ++level) {
      find_neighbours(device, between(state->level_begin, level, room.boxes), work.boxes, neighbours,
                      leaf_neighbours);
    }
    tree_.view = {work.boxes, work.centres, neighbours, leaf_neighbours, {}};
    tree_.leaves = order.boxes;
    tree_.lists = lists_.build(device, {tree_.view, shape.proxy_limit}, order.boxes, room, &state->status);
  }

  Subdivision reserve_subdivision(Device& device, const Clouds& clouds, TreeShape shape, const TreeRoom& room,
                                  const PointArrays* points) {
    const int open = most_open_boxes(clouds.total(), shape.leaf_size);
    const int cells = cell_budget_for(clouds.total(), shape.leaf_size);
    const int last_kind = clouds.kinds - 1;
    // The keys are spent before the points are stored.
    const auto keys = [&](int kind) { return reinterpret_cast<std::uint64_t*>(points[kind].axis[0]); };
    const int64_t stride = round_up(cells + 1, 64);
    int* cell_room = reinterpret_cast<int*>(
        spare[1].reserve(device, ((2 + clouds.kinds) * stride + most_nodes(cells)) / 2 + 1));
    return {.clouds = clouds,
            .leaf_size = shape.leaf_size,
            .cell_budget = cells,
            .box_room = room.boxes,
            .state = state_.data(),
            .boxes = boxes_.reserve(device, room.boxes),
            .centres = centres_.reserve(device, room.boxes),
            .open_boxes = open_boxes_[0].reserve(device, open),
            .next_open_boxes = open_boxes_[1].reserve(device, open),
            .sameness = {sameness_[0].reserve(device, open), sameness_[last_kind].reserve(device, open)},
            .counts = cell_room,
            .bookmarks = {cell_room + 2 * stride, cell_room + (2 + last_kind) * stride},
            .box_ranks = cell_room + (2 + clouds.kinds) * stride,
            .open_ranks = cell_room,  // The counts are spent by then.
            .fates = cell_room + stride,
            .keys = {keys(0), keys(last_kind)},
            .homes = {point_in_[0].data(), point_in_[last_kind].data()}};
  }

  Tree tree_;
  TreeRoom last_room_;
  int last_points_ = -1;
  Buffer<BuildState> state_;
  Buffer<RootWork> root_work_;
  Buffer<Box> boxes_;
  Buffer<Centre> centres_;
  Buffer<int> open_boxes_[2];
  Buffer<Sameness> sameness_[2];
  SortStorage box_sort_;
  Buffer<int> point_in_[2];
  Buffer<int> member_in_[2];
  Buffer<int> leaf_begin_[2];
  Buffer<int> neighbours_;
  Buffer<unsigned> leaf_neighbours_;
  NearListStorage lists_;
};

}  // namespace farfield::FARFIELD_BACKEND
