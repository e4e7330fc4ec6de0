// How weak each leaf's field is, and so whether it is lone and which boxes are negligible to it.
#pragma once

#include "fmm/engine/distant_walk.hpp"
#include "tree/octree.hpp"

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
    walk.tree.far_list(box, [&](int source) {
      const double size =
          walk.likely_potential(source, walk.between(box, {{}, {half, half, half}}, source).least);
      total = walk.one_sign ? total + size : std::hypot(total, size);
    });
    doubts[box] = slack * total;
  };
  device.for_each("doubts", {boxes.size()}, find, Weight::heavy);
}

/// A leaf is lone where the doubt is this many times its field. Less sends more leaves on the slow way.
inline constexpr double lone_ratio = 30;

/// The root of a sum of squares that may underflow.
struct Norm {
  double value = 0;

  FARFIELD_INLINE static Norm merge(Norm a, Norm b) { return {std::hypot(a.value, b.value)}; }
};

/// Works out each leaf's doubt and potential, and returns its part of the potential's norm.
struct SizeUpLeaf {
  DistantWalk walk;
  Sum sum;
  const int* leaves;
  const double* doubts;
  double underflow;  ///< The share of a strength below which the near field's arithmetic loses it.
  LeafNeed* needs;

  FARFIELD_INLINE Norm operator()(int rank) const {
    const int leaf = leaves[rank];
    const Run targets = walk.tree.boxes[leaf].points[target_kind];
    if (targets.size() == 0) return {};
    const Spread spread = spread_of(leaf, targets);
    double doubt = underflow * (walk.weights[0].sums[0] + walk.weights[0].sums[1] / walk.half_width(leaf)) /
                   walk.half_width(leaf);
    for (int box = leaf; box > 0; box = walk.tree.boxes[box].parent) doubt += doubts[box];
    double own = own_potential(targets);
    if (doubt > lone_ratio * own || own == 0) {
      // A potential that stands clear of its error is still good as a size.
      own = std::max(own > 10 * sum.tolerance * doubt ? own : 0, walk.least_potential(leaf, spread));
    }
    needs[rank] = {spread, doubt, own};
    return {own * std::sqrt(targets.size() / static_cast<double>(sum.targets.count))};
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

/// Settles each leaf's need, and clears the field of those that are lone. A leaf's potential counts as at
/// least `share` of the `usual` one.
inline void settle_needs(Device& device, const Tree& tree, const Sum& sum, const Norm* usual, double share,
                         double tolerance, LeafNeed* needs) {
  constexpr double negligible_share = 1.0 / 300;  // Some hundreds of boxes may each be just negligible.
  const Box* boxes = tree.view.boxes;
  const int* leaves = tree.leaves;
  const auto settle = [=] FARFIELD_DEVICE(int rank) {
    const Run targets = boxes[leaves[rank]].points[target_kind];
    if (targets.size() == 0) return;
    LeafNeed& need = needs[rank];
    const double size = std::max(need.potential, share * usual->value);
    need.negligible = negligible_share * tolerance * size;
    need.lone = need.doubt > lone_ratio * size;
    for (int row = 0; row < sum.layout.output_rows() && need.lone; ++row) {
      for (int target = targets.begin; target < targets.end; ++target) sum.field_row(row)[target] = 0;
    }
  };
  device.for_each("needs", tree.all_leaves(), settle, Weight::heavy);
}

}  // namespace farfield::FARFIELD_BACKEND
