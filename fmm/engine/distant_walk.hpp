// Finds the sources that a leaf must take directly or through proxy points, because no expansion brings them.
//
// Those are the far lists of the levels without expansions. But where the kernel decays, a wide box's
// expansions are good only beside the strongest part of its field. A lone leaf, whose own field is far
// weaker, takes every source this way. A box is passed over only where it is negligible beside the leaf's own
// field.
#pragma once

#include <algorithm>
#include <cmath>

#include "fmm/engine/sum.hpp"
#include "tree/near_walk.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The sizes of a box's charges, and of its dipoles.
struct BoxWeight {
  double sums[2] = {};
  double norms[2] = {};

  FARFIELD_INLINE void add(const BoxWeight& other) {
    for (int kind = 0; kind < 2; ++kind) {
      sums[kind] += other.sums[kind];
      norms[kind] = std::hypot(norms[kind], other.norms[kind]);
    }
  }
};

/// A box around some targets, relative to their own box's centre and in the sum's unit of length.
struct Spread {
  double middle[3];
  double half[3];
};

struct LeafNeed {
  Spread spread;
  double doubt;  ///< The size of field to which the errors of its expansions are relative.
  double potential;
  double negligible = 0;
  bool lone = false;
};

struct DistantWalk {
  TreeView tree;
  const BoxWeight* weights;
  double scale;  ///< From the caller's lengths to the sum's.
  double decay;
  double wavenumber;  ///< Its size.
  bool one_sign;
  int top_level;  ///< The first with expansions.
  int first_proxy_level;
  int proxy_limit;

  /// How near and how far a box's sources can be.
  struct Distances {
    double least;
    double most;
    bool separated;  ///< By its own width, as in a far list.
  };

  [[nodiscard]] FARFIELD_INLINE double half_width(int box) const {
    return tree.root.half_width(tree.boxes[box].level) * scale;
  }

  [[nodiscard]] FARFIELD_INLINE Distances between(int own, const Spread& spread, int box) const {
    const double half = half_width(box);
    double least = 0;
    double most = 0;
    bool separated = false;
    for (int axis = 0; axis < 3; ++axis) {
      const double apart = std::fabs(tree.apart(own, box, axis) * scale - spread.middle[axis]);
      const double gap = std::max(apart * (1 - 1e-14) - half - spread.half[axis], 0.0);
      least += gap * gap;
      most += squared_size(apart + half + spread.half[axis]);
      separated = separated || gap > 1.99 * half;
    }
    return {std::sqrt(least), std::sqrt(most), separated};
  }

  /// The potential of such strengths at this distance.
  [[nodiscard]] FARFIELD_INLINE double potential(const double (&sizes)[2], double distance) const {
    return (sizes[0] + sizes[1] * (wavenumber + 1 / distance)) * std::exp(-decay * distance) / distance;
  }

  /// The same for a box's strengths as they are likely to add up.
  [[nodiscard]] FARFIELD_INLINE double likely_potential(int box, double distance) const {
    return potential(one_sign ? weights[box].sums : weights[box].norms, distance);
  }

  /// A size that the uncancelled potential has at each of the leaf's targets.
  [[nodiscard]] FARFIELD_INLINE double least_potential(int leaf, const Spread& spread) const {
    double least = 0;
    const auto improve = [&](int box) {
      const Distances distances = between(leaf, spread, box);
      if (distances.least == 0) return true;  // It may hold the target itself.
      least = std::max(least, likely_potential(box, distances.most));
      return likely_potential(box, distances.least) > 16 * least;
    };
    // The nearest boxes first, so that the others are soon ruled out.
    for (int direction = 0; direction < directions; ++direction) {
      if (const int box = tree.neighbour(leaf, direction); box >= 0) tree.descend(box, improve);
    }
    tree.descend(0, improve);
    return least;
  }

  /// Calls `visit(box, by_proxy)` for each box whose sources the leaf takes.
  template <class Visit>
  FARFIELD_INLINE void sources_for(int leaf, const LeafNeed& need, Visit visit) const {
    const auto take = [&](int box) {
      const Box& source = tree.boxes[box];
      const Distances distances = between(leaf, need.spread, box);
      if (distances.least > 0 && potential(weights[box].sums, distances.least) <= need.negligible)
        return false;
      const bool by_proxy = distances.separated && source.level >= first_proxy_level &&
                            source.points[source_kind].size() > proxy_limit;
      if (by_proxy || source.is_leaf()) visit(box, by_proxy);
      return !by_proxy;
    };
    if (tree.boxes[leaf].points[target_kind].size() == 0) return;
    if (need.lone) return tree.descend(0, take);
    for (int box = leaf; tree.boxes[box].level >= 2; box = tree.boxes[box].parent) {
      if (tree.boxes[box].level < top_level)
        tree.far_list(box, [&](int source) { tree.descend(source, take); });
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
