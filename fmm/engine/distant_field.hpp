// Completes a field with what distant_walk.hpp finds, one set at a time.
#pragma once

#include "fmm/engine/leaf_needs.hpp"
#include "fmm/engine/passes.hpp"

namespace farfield::FARFIELD_BACKEND {

struct DistantRow {
  DistantWalk walk;
  const int* leaves;
  const LeafNeed* needs;
};

struct DistantRuns : DistantRow {
  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    RunJoiner runs;
    walk.sources_for(leaves[rank], needs[rank], [&](int box, bool by_proxy) {
      if (!by_proxy) runs.take(walk.tree.boxes[box].points[source_kind], add);
    });
    runs.take({}, add);
  }
};

struct DistantBoxes : DistantRow {
  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    walk.sources_for(leaves[rank], needs[rank], [&](int box, bool by_proxy) {
      if (by_proxy) add(box);
    });
  }
};

/// What `DistantField` is told of a pass.
struct DistantJob {
  const Tree& tree;
  const LevelCounts& counts;
  int proxy_limit;
  double tolerance;
  PairPrecision precision;
  bool single_near_field;
};

class DistantField {
 public:
  /// Whether the passes on this ladder can have left anything.
  static bool is_needed(const std::vector<Rung>& ladder, const Sum& sum, const LevelCounts& counts) {
    return (counts.levels() > 2 && (ladder.empty() || ladder[0].first_level > 2)) ||
           is_doubtful(sum, counts, 2);
  }

  template <class Real>
  void add(const Translator<Real>& translate, PassStorage<Real>& storage, const DistantJob& job,
           const Sum& all, int set, bool one_sign) {
    Device& device = translate.device;
    const Tree& tree = job.tree;
    const Sum sum = all.of_set(set);
    const std::vector<Tier<Real>>& tiers = storage.tiers.latest();
    const int top_level = tiers.empty() ? tree.status.levels : tiers[0].levels.begin;
    int proxy_limit = job.proxy_limit;
    for (const Tier<Real>& tier : tiers) {
      if (tier.heavy.limit > 0) proxy_limit = std::max(proxy_limit, tier.operators->proxy_count);
    }
    weigh_boxes(device, tree, sum, weights_.reserve(device, tree.status.boxes));
    const DistantWalk walk{tree.view,
                           weights_.data(),
                           sum.whole.scale,
                           sum.scales.wavenumber.imaginary,
                           std::hypot(sum.scales.wavenumber.real, sum.scales.wavenumber.imaginary),
                           one_sign && sum.scales.wavenumber.real == 0,
                           top_level,
                           std::max(tree.status.first_proxy_level, top_level),
                           proxy_limit};
    device.clear(doubts_.reserve(device, tree.status.boxes), tree.status.boxes);
    for (int level = top_level; level < tree.status.levels && is_doubtful(sum, job.counts, level); ++level) {
      find_doubts(device, walk, {job.counts.box_begin[level], job.counts.box_begin[level + 1]},
                  decay_slack(decay_in(sum, job.counts, level)), doubts_.data());
    }
    const SizeUpLeaf size_up{walk,
                             sum,
                             tree.leaves,
                             doubts_.data(),
                             job.single_near_field && walk.decay > 0 ? 0x1p-60 : 0,
                             needs_.reserve(device, tree.status.leaves)};
    device.reduce("size up leaves", tree.status.leaves, size_up, usual_.reserve(device, 1), Weight::heavy);
    // The guard holds gradients to the tolerance target by target, and potentials only as a whole.
    settle_needs(device, tree, sum, usual_.data(), sum.layout.order > 0 ? 0 : 1, job.tolerance,
                 needs_.data());

    const DistantRow row{walk, tree.leaves, needs_.data()};
    PairWork work = listed_work(
        sum, tree, runs_.build_whole(device, "distant runs", tree.all_leaves(), DistantRuns{row}));
    work.close_distance = job.precision.close_distance;
    sum.field_loop()(device, "distant P2P", work, job.precision.accuracy);
    const List<int> boxes = boxes_.build_whole(device, "distant boxes", tree.all_leaves(), DistantBoxes{row});
    for (const Tier<Real>& tier : tiers)
      storage.proxies.to_targets(translate, tree, tier, sum, boxes, job.precision.accuracy, set);
  }

 private:
  static double decay_in(const Sum& sum, const LevelCounts& counts, int level) {
    return sum.scales.wavenumber.imaginary * counts.half_width(level) * sum.whole.scale;
  }

  static bool is_doubtful(const Sum& sum, const LevelCounts& counts, int level) {
    return decay_in(sum, counts, level) > widest_even_decay;
  }

  Buffer<BoxWeight> weights_;
  Buffer<double> doubts_;
  Buffer<LeafNeed> needs_;
  Buffer<Norm> usual_;
  ListStorage<SourceRun> runs_;
  ListStorage<int> boxes_;
};

}  // namespace farfield::FARFIELD_BACKEND
