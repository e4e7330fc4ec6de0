// Completes a field with what distant_walk.hpp finds, one set at a time.
#pragma once

#include "fmm/engine/distant_walk.hpp"
#include "fmm/engine/passes.hpp"

namespace farfield::FARFIELD_BACKEND {

inline void weigh_boxes(Device& device, const Tree& tree, const Sum& sum, BoxWeight* weights) {
  const Box* boxes = tree.view.boxes;
  const int* leaves = tree.leaves;
  const int* branches = tree.branches;
  const auto weigh_leaf = [=] FARFIELD_DEVICE(int rank) {
    const Run sources = boxes[leaves[rank]].points[source_kind];
    BoxWeight weight;
    for (int row = 0; row < sum.layout.input_rows(); ++row) {
      const double* strengths = sum.strength_row(row);
      double total = 0;
      double largest = 0;
      for (int source = sources.begin; source < sources.end; ++source) {
        total += std::fabs(strengths[source]);
        largest = std::max(largest, std::fabs(strengths[source]));
      }
      double squares = 0;
      for (int source = sources.begin; source < sources.end && largest > 0; ++source)
        squares += squared_size(strengths[source] / largest);
      const double norm = largest * std::sqrt(squares);
      weight.add(row % sum.layout.inputs() == 0 ? BoxWeight{{total, 0}, {norm, 0}}
                                                : BoxWeight{{0, total}, {0, norm}});
    }
    weights[leaves[rank]] = weight;
  };
  device.for_each("weigh leaves", tree.all_leaves(), weigh_leaf, Weight::heavy);
  for (int level = tree.status.levels - 2; level >= 0; --level) {
    device.for_each("weigh branches", tree.branches_on(level), [=] FARFIELD_DEVICE(int rank) {
      const Box& box = boxes[branches[rank]];
      BoxWeight weight;
      for (int child = 0; child < count_bits(box.children()); ++child)
        weight.add(weights[box.first_child + child]);
      weights[branches[rank]] = weight;
    });
  }
}

/// For each box of a level, the size of field to which the errors of its M2L are relative.
inline void find_doubts(Device& device, const DistantWalk& walk, Run boxes, double slack, double* doubts) {
  const auto find = [=] FARFIELD_DEVICE(int index) {
    const int box = boxes.begin + index;
    const double half = walk.half_width(box);
    double total = 0;
    walk.far_list(box, [&](int source) {
      const double size =
          walk.likely_potential(source, walk.between(box, {{}, {half, half, half}}, source).least);
      total = walk.one_sign ? total + size : std::hypot(total, size);
    });
    doubts[box] = slack * total;
  };
  device.for_each("doubts", {boxes.size()}, find, Weight::heavy);
}

/// Works out each leaf's need, and clears the field of those that are lone.
struct FindNeed {
  /// A leaf is lone where the doubt is this many times its field. Less sends more leaves on the slow way.
  static constexpr double lone_ratio = 30;
  /// Some hundreds of boxes may each be just negligible.
  static constexpr double negligible_share = 1.0 / 300;

  DistantWalk walk;
  Sum sum;
  const int* leaves;
  const double* doubts;
  double underflow;  ///< The share of a strength below which the near field's arithmetic loses it.
  double tolerance;
  LeafNeed* needs;

  FARFIELD_INLINE void operator()(int rank) const {
    const int leaf = leaves[rank];
    const Run targets = walk.tree.boxes[leaf].points[target_kind];
    if (targets.size() == 0) return;
    const Spread spread = spread_of(leaf, targets);
    double doubt = underflow * (walk.weights[0].sums[0] + walk.weights[0].sums[1] / walk.half_width(leaf)) /
                   walk.half_width(leaf);
    for (int box = leaf; box > 0; box = walk.tree.boxes[box].parent) doubt += doubts[box];
    double own = own_potential(targets);
    bool lone = doubt > lone_ratio * own;
    if (lone || own == 0) {
      own = walk.least_potential(leaf, spread);
      lone = doubt > lone_ratio * own;
    }
    needs[rank] = {spread, negligible_share * tolerance * own, lone};
    for (int row = 0; row < sum.layout.output_rows() && lone; ++row) {
      for (int target = targets.begin; target < targets.end; ++target) sum.field_row(row)[target] = 0;
    }
  }

 private:
  [[nodiscard]] FARFIELD_INLINE Spread spread_of(int leaf, Run targets) const {
    Spread spread{};
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Placement place{walk.tree.centres[leaf].axis[axis], walk.scale};
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      for (int target = targets.begin; target < targets.end; ++target) {
        low = std::min(low, place(sum.targets.points.axis[axis][target]));
        high = std::max(high, place(sum.targets.points.axis[axis][target]));
      }
      spread.middle[axis] = (low + high) / 2;
      spread.half[axis] = (high - low) / 2 + 1e-14 * walk.half_width(leaf);
    }
    return spread;
  }

  /// With strengths of one sign each target is promised its own field. Other fields vanish here and there.
  [[nodiscard]] FARFIELD_INLINE double own_potential(Run targets) const {
    double least = HUGE_VAL;
    double total = 0;
    for (int target = targets.begin; target < targets.end; ++target) {
      double size = 0;
      for (int part = 0; part < sum.layout.parts; ++part)
        size += std::fabs(sum.field_row(part * sum.layout.outputs())[target]);
      least = std::min(least, size);
      total += size;
    }
    return walk.one_sign ? least : total / targets.size();
  }
};

struct DistantRow {
  DistantWalk walk;
  const int* leaves;
  const LeafNeed* needs;
};

struct DistantRuns : DistantRow {
  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    Run pending;
    walk.sources_for(leaves[rank], needs[rank], [&](int box, bool by_proxy) {
      if (by_proxy) return;
      const Run points = walk.tree.boxes[box].points[source_kind];
      if (pending.end != points.begin) {
        if (pending.size() > 0) add(SourceRun{pending});
        pending.begin = points.begin;
      }
      pending.end = points.end;
    });
    if (pending.size() > 0) add(SourceRun{pending});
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
  /// Whether the passes on these tiers can have left anything.
  template <class Real>
  static bool is_needed(const std::vector<Tier<Real>>& tiers, const Sum& sum, const LevelCounts& counts) {
    return (counts.levels() > 2 && (tiers.empty() || tiers[0].levels.begin > 2)) ||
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
                           sum.wavenumber.imaginary,
                           std::hypot(sum.wavenumber.real, sum.wavenumber.imaginary),
                           one_sign && sum.wavenumber.real == 0,
                           top_level,
                           std::max(tree.status.first_proxy_level, top_level),
                           proxy_limit};
    device.clear(doubts_.reserve(device, tree.status.boxes), tree.status.boxes);
    for (int level = top_level; level < tree.status.levels && is_doubtful(sum, job.counts, level); ++level) {
      find_doubts(device, walk, {job.counts.box_begin[level], job.counts.box_begin[level + 1]},
                  decay_slack(decay_in(sum, job.counts, level)), doubts_.data());
    }
    const FindNeed find_need{walk,
                             sum,
                             tree.leaves,
                             doubts_.data(),
                             job.single_near_field && walk.decay > 0 ? 0x1p-60 : 0,
                             job.tolerance,
                             needs_.reserve(device, tree.status.leaves)};
    device.for_each("needs", tree.all_leaves(), find_need, Weight::heavy);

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
    return sum.wavenumber.imaginary * counts.half_width(level) * sum.whole.scale;
  }

  static bool is_doubtful(const Sum& sum, const LevelCounts& counts, int level) {
    return decay_in(sum, counts, level) > widest_even_decay;
  }

  Buffer<BoxWeight> weights_;
  Buffer<double> doubts_;
  Buffer<LeafNeed> needs_;
  ListStorage<SourceRun> runs_;
  ListStorage<int> boxes_;
};

}  // namespace farfield::FARFIELD_BACKEND
