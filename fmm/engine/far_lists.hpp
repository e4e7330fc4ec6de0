// Sums directly the far lists of the lowest levels, where those have no M2L.
#pragma once

#include "fmm/engine/proxies.hpp"

namespace farfield::FARFIELD_BACKEND {

struct FarListRow {
  TreeView tree;
  const int* leaves;
  int first_level;

  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    if (tree.boxes[leaves[rank]].points[target_kind].size() == 0) return;
    RunJoiner runs;
    for (int box = leaves[rank]; tree.boxes[box].level >= first_level; box = tree.boxes[box].parent)
      tree.far_list(box, [&](int source) { runs.take(tree.boxes[source].points[source_kind], add); });
    runs.take({}, add);
  }
};

/// Adds to the sum's field, and returns the list.
inline List<SourceRun> add_far_lists(Device& device, const Tree& tree, const Sum& sum, int first_level,
                                     Accuracy accuracy, ListStorage<SourceRun>& storage) {
  const List<SourceRun> list = storage.build_whole(device, "far lists", tree.all_leaves(),
                                                   FarListRow{tree.view, tree.leaves, first_level});
  sum.field_loop()(device, "far P2P", listed_work(sum, tree, list), accuracy);
  return list;
}

}  // namespace farfield::FARFIELD_BACKEND
