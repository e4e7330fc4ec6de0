// Counts what the two costly passes do on a tree, for the statistics.
#pragma once

#include "fmm/engine/tier.hpp"
#include "fmm/engine/translations.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Workload {
  double pairs = 0;  ///< Directed, in P2P.
  double flops = 0;  ///< In M2L.

  FARFIELD_INLINE static Workload merge(const Workload& a, const Workload& b) {
    return {a.pairs + b.pairs, a.flops + b.flops};
  }
};

inline void count_near_pairs(Device& device, const Tree& tree, List<SourceRun> near, Workload* total) {
  const Box* boxes = tree.view.boxes;
  const int* leaves = tree.leaves;
  const auto work_of = [=] FARFIELD_DEVICE(int rank) {
    double sources = 0;
    for (int64_t index = near.bookmarks[rank]; index < near.bookmarks[rank + 1]; ++index)
      sources += near.entries[index].points.size();
    return Workload{sources * boxes[leaves[rank]].points[target_kind].size()};
  };
  device.reduce("count pairs", tree.status.leaves, work_of, total);
}

template <class Real>
void count_flops(Device& device, const TranslationWork<Real>& far, Workload* total) {
  const auto work_of = [=] FARFIELD_DEVICE(int item) {
    Workload work;
    const int group = far.routing.groups.begin() + item;
    for (int octant = 0; octant < 8 && group < far.routing.groups.end(); ++octant) {
      if (far.target(group, octant) < 0) continue;
      for (int index = 0; index < far.table.term_count; ++index) {
        const Term& term = far.table.terms[index];
        bool any = false;
        for (int image = 0; image < term.images; ++image)
          any |= far.source(group, term.cells[octant][image]) >= 0;
        if (any) work.flops += 2 * term.entries + term.inputs * term.images * (1 + lowest_bit(term.images));
      }
    }
    return work;
  };
  device.reduce("count flops", far.routing.groups.limit, work_of, total);
}

template <class Real>
double flops_on_levels(Device& device, const Tree& tree, const Tier<Real>& tier, const FarLevels<Real>& far,
                       Workload* room) {
  const auto flops_of = [&](int translation, Route route, int turns) {
    count_flops(device,
                TranslationWork<Real>{{far.operators->tables[translation], {}},
                                      {route, far.parents, tree.branches, target_kind, turns},
                                      tree.view},
                room);
    return read(device, room).flops;
  };
  const int parts = tier.multipoles.parts;
  const std::vector<ThinTerm>& factors = far.operators->factors;
  double flops = flops_of(multipole_to_local, Route::from_far, 0) * (far.operators->complex ? 1 : parts);
  for (int index = 0; index < std::ssize(factors); ++index) {
    const double first = 2.0 * tier.boxes.size() * tier.multipoles.length * factors[index].length;
    for (int turns = 0; turns < factors[index].turns; ++turns)
      flops += parts * (first + flops_of(first_factor + 2 * index + 1, Route::from_images, turns));
  }
  return flops;
}

/// For one set. Each of the lists has a row for each leaf.
template <class Real>
Workload count_work(Device& device, const Tree& tree, const std::vector<List<SourceRun>>& lists,
                    const std::vector<Tier<Real>>& tiers) {
  Buffer<Workload> buffer;
  Workload* room = buffer.reserve(device, 1);
  Workload total;
  for (const List<SourceRun>& list : lists) {
    count_near_pairs(device, tree, list, room);
    total.pairs += read(device, room).pairs;
  }
  for (const Tier<Real>& tier : tiers) {
    for (const FarLevels<Real>& far : tier.far) total.flops += flops_on_levels(device, tree, tier, far, room);
  }
  return total;
}

}  // namespace farfield::FARFIELD_BACKEND
