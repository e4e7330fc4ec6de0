// The adaptive octree, built wholly on the device. boxes.hpp says what always holds of it.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend.hpp"
#include "kernels/transfer.hpp"
#include "tree/near_lists.hpp"
#include "tree/neighbours.hpp"
#include "tree/ordering.hpp"
#include "tree/room.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A finished tree. The pointers lead to device memory that its `Octree` owns.
struct Tree {
  TreeStatus status;
  TreeView view;
  SortedPoints points[2];
  NearLists lists;
  const int* leaves = nullptr;    ///< In Morton order.
  const int* branches = nullptr;  ///< Level by level.
  const BuildState* state = nullptr;

  /// Loops take their lengths from the device, and limits that seldom change as the points move. A GPU can
  /// then replay them as they are.
  static int limit_for(int count) {
    const int step = Device::runs_behind ? static_cast<int>(std::bit_ceil(count / 16U + 1)) : 1;
    return round_up(count, step);
  }

  /// This tree's arrays, as they are with such a status.
  [[nodiscard]] Tree with(const TreeStatus& known) const {
    Tree tree = *this;
    tree.status = known;
    tree.view.root = known.root;
    for (int kind = 0; kind < 2; ++kind) {
      tree.points[kind].count = known.points[kind];
      if (known.points[kind] == points[kind].members) tree.points[kind].point_in = nullptr;
    }
    return tree;
  }

  [[nodiscard]] bool uses_proxies() const { return status.entries[1] + status.entries[2] > 0; }

  [[nodiscard]] Range all_leaves() const { return {limit_for(status.leaves), &state->status.leaves}; }
  [[nodiscard]] Range all_branches() const { return {limit_for(status.branches), &state->status.branches}; }
  [[nodiscard]] Range all_heavy_boxes() const {
    return {limit_for(status.heavy_boxes), &state->status.heavy_boxes};
  }
  [[nodiscard]] Range branches_on(int level) const {
    return between(state->branch_begin, level, most_on_level(level, all_branches().limit));
  }
};

class Octree {
 public:
  /// `bounds` is on the device, and the clouds are not empty. `launched(tree, room)` is called before each
  /// wait, when the tree has its arrays but no status.
  ///
  /// Clouds with a bad point must have the counts and shape of the build before, whose tree then stays.
  template <class Launched>
  const Tree& build(Device& device, const Clouds& clouds, const Bounds* bounds, TreeShape shape,
                    const Launched& launched) {
    weigh_roots(device, clouds, bounds, shape, root_work_.reserve(device, 1));
    // Moving points give much the same tree again, so what was enough last time is tried first.
    const bool repeated = clouds.total() == last_points_;
    TreeRoom room = repeated ? last_room_ : first_room(clouds.total(), shape.leaf_size, tuning);
    Tree tree;
    do {
      tree = launch_build(device, clouds, bounds, shape, room);
      launched(tree, room);
      tree.status = read(device, &tree.state->status);
      if (tree.status.outcome == Outcome::bad_points) return tree_;
    } while (grow(room, tree.status));
    last_room_ = Device::runs_behind && !repeated ? trimmed(room, tree.status) : room;
    last_points_ = clouds.total();

    return tree_ = tree.with(tree.status);
  }

  /// Shared with sums that build no tree.
  PointStorage point_storage[2];

  /// A build's working room, which is the owner's until the next build.
  Buffer<double> spare[2];

 private:
  Tree launch_build(Device& device, const Clouds& clouds, const Bounds* bounds, TreeShape shape,
                    const TreeRoom& room) {
    const int last_kind = clouds.kinds - 1;
    PointArrays points[2];
    for (int kind = 0; kind <= last_kind; ++kind) {
      point_in_[kind].reserve(device, clouds.of[kind].count);
      points[kind] = point_storage[kind].reserve(device, clouds.of[kind].count);
    }
    const Subdivision work = reserve_subdivision(device, clouds, shape, room, points);
    open_root(device, work, bounds, root_work_.data());
    subdivide(device, work, room);

    const auto for_boxes = [&](Buffer<int>& buffer) { return buffer.reserve(device, room.boxes + 1); };
    const BoxOrder order{for_boxes(order_[0]), for_boxes(order_[1]), for_boxes(order_[2]),
                         for_boxes(order_[3])};
    order_boxes(device, work, order);
    Tree tree;
    tree.leaves = order.leaves;
    tree.branches = order.branches;
    tree.state = work.state;
    int* keys = reinterpret_cast<int*>(spare[0].reserve(device, clouds.most()));
    for (int kind = 0; kind <= last_kind; ++kind) {
      const SortArrays arrays{keys, member_in_[kind].reserve(device, clouds.of[kind].count),
                              keys + clouds.most(), work.counts};
      tree.points[kind] = sort_points(device, work, kind, order, room.leaves, arrays, points[kind],
                                      for_boxes(leaf_begin_[kind]));
    }
    tree.points[target_kind] = tree.points[last_kind];
    renumber_boxes(device, work, order, leaf_begin_[0].data(), leaf_begin_[last_kind].data());

    int* neighbours = neighbours_.reserve(device, int64_t{room.boxes} * directions);
    unsigned* leaf_neighbours = leaf_neighbours_.reserve(device, room.boxes);
    find_neighbours(device, {room.boxes, &work.state->status.boxes}, room.levels, work.state->level_begin,
                    work.boxes, neighbours, leaf_neighbours);
    tree.view = {work.boxes, work.centres, neighbours, leaf_neighbours, {}};
    tree.lists = lists_.build(device, tree.view, shape, order.leaves, room, &work.state->status);
    return tree;
  }

  Subdivision reserve_subdivision(Device& device, const Clouds& clouds, TreeShape shape, const TreeRoom& room,
                                  const PointArrays* points) {
    const int open = most_open_boxes(clouds.total(), shape.leaf_size);
    const int cells = cell_budget_for(clouds.most(), shape.leaf_size);
    const int last_kind = clouds.kinds - 1;
    // The keys are spent before the points are stored.
    const auto keys = [&](int kind) { return reinterpret_cast<std::uint64_t*>(points[kind].axis[0]); };
    // Only the fates outlast the rounds. The sort then takes the rest, from the counts on.
    const int64_t stride = round_up(cells + 1, 64);
    const int64_t rest = std::max<int64_t>((1 + clouds.kinds) * stride + most_nodes(cells), clouds.most());
    int* cell_room = reinterpret_cast<int*>(spare[1].reserve(device, (stride + rest) / 2 + 1));
    return {.clouds = clouds,
            .leaf_size = shape.leaf_size,
            .cell_budget = cells,
            .box_room = room.boxes,
            .state = state_.records(device),
            .boxes = boxes_.reserve(device, room.boxes),
            .centres = centres_.reserve(device, room.boxes),
            .open_boxes = open_boxes_[0].reserve(device, open),
            .next_open_boxes = open_boxes_[1].reserve(device, open),
            .sameness = {sameness_[0].reserve(device, open), sameness_[last_kind].reserve(device, open)},
            .counts = cell_room + stride,
            .bookmarks = {cell_room + 2 * stride, cell_room + (2 + last_kind) * stride},
            .box_ranks = cell_room + (2 + clouds.kinds) * stride,
            .open_ranks = cell_room + stride,  // The counts are spent by then.
            .fates = cell_room,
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
  Buffer<int> order_[4];
  Buffer<int> point_in_[2];
  Buffer<int> member_in_[2];
  Buffer<int> leaf_begin_[2];
  Buffer<int> neighbours_;
  Buffer<unsigned> leaf_neighbours_;
  NearListStorage lists_;
};

}  // namespace farfield::FARFIELD_BACKEND
