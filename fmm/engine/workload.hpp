// Counts what the two costly passes do on a tree, for the statistics.
#pragma once

#include "fmm/engine/translations.hpp"
#include "kernels/transfer.hpp"
#include "tree/octree.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Workload {
  double pairs = 0;  ///< Directed, in P2P.
  double flops = 0;  ///< In M2L.

  FARFIELD_INLINE static Workload merge(const Workload& a, const Workload& b) {
    return {a.pairs + b.pairs, a.flops + b.flops};
  }
};

template <class Real>
Workload count_work(Device& device, const Tree& tree, const TableView<Real>& table) {
  const TranslationWork<Real> far{{table, {}}, Route::from_far, tree.view, tree.branches, target_kind};
  const List<SourceRun> near = tree.lists.direct;
  const int* leaves = tree.leaves;
  const int leaf_count = tree.status.leaves;
  const auto work_of = [=] FARFIELD_DEVICE(int item) {
    Workload work;
    if (item < leaf_count) {
      for (int64_t index = near.bookmarks[item]; index < near.bookmarks[item + 1]; ++index) {
        work.pairs += near.entries[index].points.size();
      }
      work.pairs *= far.tree.boxes[leaves[item]].points[target_kind].size();
      return work;
    }
    for (int octant = 0; octant < 8; ++octant) {
      if (far.target(item - leaf_count, octant) < 0) continue;
      for (int index = 0; index < far.table.term_count; ++index) {
        const Term& term = far.table.terms[index];
        bool any = false;
        for (int image = 0; image < term.images; ++image)
          any |= far.source(item - leaf_count, term.cells[octant][image]) >= 0;
        if (any) work.flops += 2 * term.entries + term.inputs * term.images * (1 + lowest_bit(term.images));
      }
    }
    return work;
  };
  Buffer<Workload> total;
  device.reduce("count work", leaf_count + tree.status.branches, work_of, total.reserve(device, 1));
  return read(device, total.data());
}

}  // namespace farfield::FARFIELD_BACKEND
