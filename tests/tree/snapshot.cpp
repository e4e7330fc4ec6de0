// Compiled once for each back end.
#include "tests/tree/snapshot.hpp"

#include "tree/octree.hpp"

namespace farfield::FARFIELD_BACKEND {

/// For each box and each of `host_cells`, which has as many for each octant, the device's own far source.
std::vector<int> far_sources(Device& device, const Tree& tree, const std::vector<int>& host_cells) {
  Buffer<int> cell_room;
  Buffer<int> source_room;
  const int* cells = upload(device, cell_room, host_cells);
  const auto count = static_cast<int>(host_cells.size() / 8);
  int* sources = source_room.reserve(device, tree.status.boxes * count);
  const TreeView view = tree.view;
  device.for_each("far sources", {tree.status.boxes * count}, [=] FARFIELD_DEVICE(int index) {
    const Box& box = view.boxes[index / count];
    sources[index] =
        box.parent >= 0 ? view.far_source(box.parent, cells[box.octant * count + index % count]) : -1;
  });
  return download(device, sources, tree.status.boxes * count);
}

template <class Entry, class Visit>
void for_each_entry(Device& device, const List<Entry>& list, const int* listed, int rows,
                    const Visit& visit) {
  const std::vector<int> boxes = download(device, listed, rows);
  const std::vector<int64_t> bookmarks = download(device, list.bookmarks, rows + 1);
  const std::vector<Entry> entries = download(device, list.entries, bookmarks.back());
  for (int row = 0; row < rows; ++row) {
    for (int64_t entry = bookmarks[row]; entry < bookmarks[row + 1]; ++entry) {
      visit(boxes[row], entries[entry]);
    }
  }
}

void copy_boxes(Device& device, const Tree& tree, Snapshot& snapshot) {
  const std::vector<Box> boxes = download(device, tree.view.boxes, tree.status.boxes);
  const std::vector<Centre> centres = download(device, tree.view.centres, tree.status.boxes);
  for (int index = 0; index < tree.status.boxes; ++index) {
    const Box& box = boxes[index];
    const auto& [x, y, z] = centres[index].axis;
    snapshot.boxes.push_back(
        {{{box.points[0].begin, box.points[0].end}, {box.points[1].begin, box.points[1].end}},
         box.parent,
         box.level,
         (box.children_with[0] | box.children_with[1]) == 0,
         std::ldexp(tree.status.root.mantissa, tree.status.root.exponent - box.level),
         {{x.high, x.low}, {y.high, y.low}, {z.high, z.low}}});
  }
}

void copy_stored_points(Device& device, const SortedPoints& points, int kind, Snapshot& snapshot) {
  for (int axis = 0; axis < 3; ++axis) {
    snapshot.stored[kind][axis] = download(device, points.points.axis[axis], points.count);
  }
  const std::vector<int> members = download(device, points.member_in, points.members);
  const std::vector<int> merged =
      download(device, points.point_in, points.point_in != nullptr ? points.members : 0);
  snapshot.point_of[kind].assign(points.members, -1);
  for (int slot = 0; slot < points.members; ++slot) {
    snapshot.point_of[kind][members[slot]] = merged.empty() ? slot : merged[slot];
  }
}

void copy_meetings(Device& device, const Tree& tree, const std::vector<int>& far_lists, Snapshot& snapshot) {
  using Way = Snapshot::Way;
  const auto meet_box = [&](Way way, int target, int source) {
    snapshot.meetings.push_back({way, target, source, snapshot.boxes[source].points[source_kind]});
  };
  const auto meet_run = [&](Way way, int target, Run run) {
    snapshot.meetings.push_back({way, target, -1, {run.begin, run.end}});
  };
  const std::vector<int> far = far_sources(device, tree, far_lists);
  for (std::size_t index = 0; index < far.size(); ++index) {
    if (far[index] >= 0) meet_box(Way::far, static_cast<int>(8 * index / far_lists.size()), far[index]);
  }
  for_each_entry(device, tree.lists.direct, tree.leaves, tree.status.leaves, [&](int leaf, SourceRun run) {
    meet_run(run.role == Role::own ? Way::own : (run.role == Role::leads ? Way::leads : Way::follows), leaf,
             run.points);
  });
  for_each_entry(device, tree.lists.from_proxies, tree.leaves, tree.status.leaves,
                 [&](int leaf, int box) { meet_box(Way::from_proxies, leaf, box); });
  for_each_entry(device, tree.lists.to_proxies, tree.lists.heavy_boxes, tree.status.heavy_boxes,
                 [&](int box, SourceRun run) { meet_run(Way::to_proxies, box, run.points); });
}

Snapshot take_snapshot(const TreeRequest& request) {
  Device device({.threads = request.threads});
  Buffer<std::array<double, 3>> rooms[2];
  const auto cloud = [&](int kind, const std::vector<std::array<double, 3>>& points) {
    return Cloud{{upload(device, rooms[kind], points)}, static_cast<int>(points.size())};
  };
  const Clouds clouds{{cloud(0, request.sources), cloud(1, request.targets.value_or(request.sources))},
                      request.targets ? 2 : 1};
  Buffer<Bounds> bounds;
  find_bounds(device, clouds, bounds.reserve(device, 1));
  Octree octree;
  const Tree& tree = octree.build(device, clouds, bounds.data(), {request.leaf_size, request.proxy_limit},
                                  [](const Tree& /*tree*/, const TreeRoom& /*room*/) {});

  Snapshot snapshot;
  copy_boxes(device, tree, snapshot);
  for (int kind = 0; kind < 2; ++kind) copy_stored_points(device, tree.points[kind], kind, snapshot);
  copy_meetings(device, tree, request.far_lists, snapshot);
  return snapshot;
}

}  // namespace farfield::FARFIELD_BACKEND
