// The origins about which the scalar fields of an elastic kernel are taken.
//
// Those fields cancel, which magnifies their rounding by a box's distance from the origin, in its half
// widths. One origin serves most trees. Clusters that are tiny beside their distance each get their own, at
// the cost of the far passes for each. A target takes the fields of the origin that is nearest.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/transfer.hpp"
#include "tree/octree.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Origins {
  /// With more clusters than this, the guard turns to a direct sum or refuses.
  static constexpr int most = 64;

  int count = 1;
  int boxes[most] = {};  ///< Whose centres they are.
  double magnification = 1;

  /// The first of those that are nearest to a point.
  [[nodiscard]] FARFIELD_INLINE int nearest(const TreeView& tree, const PointArrays& points,
                                            int point) const {
    int best = 0;
    double least = HUGE_VAL;
    for (int origin = 0; origin < count && count > 1; ++origin) {
      double distance = 0;
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Placement place{tree.centres[boxes[origin]].axis[axis]};
        distance = std::max(distance, std::fabs(place(points.axis[axis][point])));
      }
      if (distance < least) best = origin;
      least = std::min(least, distance);
    }
    return best;
  }
};

struct WorstLeaf {
  double magnification = 0;
  int box = 0;

  FARFIELD_INLINE static WorstLeaf merge(const WorstLeaf& a, const WorstLeaf& b) {
    return a.magnification > b.magnification || (a.magnification == b.magnification && a.box < b.box) ? a : b;
  }
};

inline void find_worst_leaf(Device& device, const Tree& tree, const Origins& origins, WorstLeaf* worst) {
  const TreeView view = tree.view;
  const int* leaves = tree.leaves;
  const auto magnified = [=] FARFIELD_DEVICE(int rank) {
    const int leaf = leaves[rank];
    double least = HUGE_VAL;
    for (int origin = 0; origin < origins.count; ++origin) {
      double distance = 0;
      for (int axis = 0; axis < 3; ++axis)
        distance = std::max(distance, std::fabs(view.apart(origins.boxes[origin], leaf, axis)));
      least = std::min(least, distance);
    }
    return WorstLeaf{1 + least / view.root.half_width(view.boxes[leaf].level), leaf};
  };
  device.reduce("magnify leaves", tree.status.leaves, magnified, worst);
}

/// Few origins whose magnification is within `limit`.
inline Origins choose_origins(Device& device, const Tree& tree, double limit, Buffer<WorstLeaf>& room) {
  const auto measure = [&](Origins& origins) {
    find_worst_leaf(device, tree, origins, room.records(device));
    const WorstLeaf worst = read(device, room.data());
    origins.magnification = worst.magnification;
    return worst.box;
  };
  // The root's centre suits an even cloud, and the leaf that it serves worst suits a cluster.
  Origins central;
  Origins origins{1, {measure(central)}};
  int worst = measure(origins);
  if (central.magnification <= std::min(limit, origins.magnification)) return central;
  while (origins.magnification > limit && origins.count < Origins::most) {
    origins.boxes[origins.count++] = worst;
    worst = measure(origins);
  }
  return origins;
}

}  // namespace farfield::FARFIELD_BACKEND
