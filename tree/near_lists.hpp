// The neighbour bookmarks: for each target box, the runs of sorted sources that it meets other than by M2L.
#pragma once

#include <algorithm>

#include "kernels/transfer.hpp"
#include "tree/near_walk.hpp"
#include "tree/status.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Entry>
struct List {
  int64_t* bookmarks = nullptr;
  Entry* entries = nullptr;
};

struct NearLists {
  List<SourceRun> direct;  ///< For each leaf in Morton order: sources summed at its targets.
  List<int> from_proxies;  ///< For each leaf in Morton order: boxes whose proxies are summed at its targets.
  List<SourceRun> to_proxies;  ///< For each heavy box: sources summed at its proxies.
  int* heavy_ranks = nullptr;  ///< For each box, the heavy boxes before it.
  int* heavy_boxes = nullptr;
};

/// Joins runs that lie end to end into one entry of a list. An empty run ends the last.
struct RunJoiner {
  Run pending;

  template <class Add>
  FARFIELD_INLINE void take(Run points, Add& add) {
    if (pending.end != points.begin || points.size() == 0) {
      if (pending.size() > 0) add(SourceRun{pending});
      pending.begin = points.begin;
    }
    pending.end = points.end;
  }
};

/// What the rows of the lists are made from.
struct ListMaker {
  NearWalk walk;
  const int* leaves;
  const int* heavy_boxes;
  TreeStatus* status;

  [[nodiscard]] FARFIELD_INLINE int gap(int smaller, int larger) const {
    return walk.tree.boxes[smaller].level - walk.tree.boxes[larger].level;
  }

  FARFIELD_INLINE void note_gap(int widest) const {
    if (widest > 0) atomic_max(&status->widest_gap, widest);
  }
};

struct DirectRow : ListMaker {
  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    const int leaf = leaves[rank];
    const Box* boxes = walk.tree.boxes;
    if (boxes[leaf].points[target_kind].size() == 0) return;
    SourceRun pending;
    const auto join = [&](int box, Role role) {
      const Run points = boxes[box].points[source_kind];
      if (pending.points.end != points.begin || pending.role != role) {
        if (pending.points.size() > 0) add(pending);
        pending = {points, role};
      }
      pending.points.end = points.end;
    };
    // The smaller leaf leads, since its frame resolves the pair; of two of a size, the earlier one.
    walk.smaller_sources(leaf, ~0U, [&](int box, bool by_proxy) {
      const bool leads = box > leaf && boxes[box].level == boxes[leaf].level && boxes[box].is_leaf();
      if (!by_proxy) join(box, box == leaf ? Role::own : leads ? Role::leads : Role::follows);
    });
    int widest = 0;
    walk.larger_direct_sources(leaf, [&](int box, bool both_ways) {
      widest = std::max(widest, gap(leaf, box));
      join(box, both_ways ? Role::leads : Role::own);
    });
    if (pending.points.size() > 0) add(pending);
    note_gap(widest);
  }
};

struct FromProxiesRow : ListMaker {
  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    const int leaf = leaves[rank];
    if (walk.tree.boxes[leaf].points[target_kind].size() == 0) return;
    int widest = 0;
    walk.smaller_sources(leaf, ~walk.tree.leaf_neighbours[leaf], [&](int box, bool by_proxy) {
      if (!by_proxy) return;
      widest = std::max(widest, gap(box, leaf));
      add(box);
    });
    note_gap(widest);
  }
};

struct ToProxiesRow : ListMaker {
  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    walk.larger_proxy_sources(heavy_boxes[rank],
                              [&](int leaf) { add(SourceRun{walk.tree.boxes[leaf].points[source_kind]}); });
  }
};

template <class Entry>
class ListStorage {
 public:
  /// Sets `*total` to the number of entries. If that is over `room`, it is the room to try next.
  template <class Row>
  List<Entry> build(Device& device, const char* name, Range rows, const Row& row, int64_t room,
                    int64_t* total) {
    const List<Entry> list{bookmarks_.reserve(device, rows.limit + 1), entries_.reserve(device, room)};
    device.list(name, rows, row, list.bookmarks, list.entries, room, total);
    return list;
  }

  /// Waits for the device, and tries again until there is room.
  template <class Row>
  List<Entry> build_whole(Device& device, const char* name, Range rows, const Row& row) {
    for (;;) {
      const List<Entry> list = build(device, name, rows, row, room_, total_.reserve(device, 1));
      const int64_t total = read(device, total_.data());
      if (total <= room_) return list;
      room_ = total + total / 8;
    }
  }

 private:
  Buffer<int64_t> bookmarks_;
  Buffer<Entry> entries_;
  Buffer<int64_t> total_;
  int64_t room_ = 1024;
};

inline void list_heavy_boxes(Device& device, const NearWalk& walk, Range boxes, double widest_proxies,
                             TreeStatus* status, int* ranks, int* heavy) {
  const auto is_heavy = [=] FARFIELD_DEVICE(int box) {
    return walk.is_heavy(box, source_kind) || walk.is_heavy(box, target_kind) ? 1 : 0;
  };
  device.scan("rank heavy boxes", boxes, is_heavy, ranks);
  device.for_each("list heavy boxes", boxes, [=] FARFIELD_DEVICE(int box) {
    if (ranks[box + 1] > ranks[box]) heavy[ranks[box]] = box;
    if (box > 0) return;
    status->heavy_boxes = ranks[boxes.end()];
    int level = 0;
    while (level < status->levels && status->root.half_width(level) > widest_proxies) ++level;
    status->first_proxy_level = level;
  });
}

class NearListStorage {
 public:
  NearLists build(Device& device, const TreeView& tree, const TreeShape& shape, const int* leaves,
                  const TreeRoom& room, TreeStatus* status) {
    const NearWalk walk{tree, shape.proxy_limit, status, shape.narrowest_proxies};
    NearLists lists;
    lists.heavy_ranks = heavy_ranks_.reserve(device, room.boxes + 1);
    lists.heavy_boxes = heavy_boxes_.reserve(device, room.boxes);
    list_heavy_boxes(device, walk, {room.boxes, &status->boxes}, shape.widest_proxies, status,
                     lists.heavy_ranks, lists.heavy_boxes);

    const ListMaker maker{walk, leaves, lists.heavy_boxes, status};
    const Range leaf_rows{room.boxes, &status->leaves};
    const Range heavy_rows{room.boxes, &status->heavy_boxes};
    lists.direct = direct_.build(device, "direct lists", leaf_rows, DirectRow{maker}, room.entries[0],
                                 &status->entries[0]);
    lists.from_proxies = from_proxies_.build(device, "lists from proxies", leaf_rows, FromProxiesRow{maker},
                                             room.entries[1], &status->entries[1]);
    lists.to_proxies = to_proxies_.build(device, "lists to proxies", heavy_rows, ToProxiesRow{maker},
                                         room.entries[2], &status->entries[2]);
    return lists;
  }

 private:
  Buffer<int> heavy_ranks_;
  Buffer<int> heavy_boxes_;
  ListStorage<SourceRun> direct_;
  ListStorage<int> from_proxies_;
  ListStorage<SourceRun> to_proxies_;
};

}  // namespace farfield::FARFIELD_BACKEND
