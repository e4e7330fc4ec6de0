// The octree as device code sees it: a few flat arrays.
//
// - One tree holds the sources and the targets. No box is without both.
// - Boxes are stored level by level, and within a level in Morton order, so siblings are adjacent.
// - Points are sorted by leaf in Morton order, so a box of any level has one run of each kind.
// - Every point lies in its closed box, exactly. Centres are exact at any depth.
// - A leaf has at most the leaf size of each kind, once the copies of one point are merged.
#pragma once

#include <algorithm>

#include "kernels/arithmetic.hpp"
#include "kernels/pair_work.hpp"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Indexes what is kept for each kind of point.
enum Kind : int { source_kind = 0, target_kind = 1 };

/// The deepest level: 60 decades below the root. Gradients in the root's units then still fit a double.
inline constexpr int max_level = 200;

/// The most of `count` boxes that can lie on one level.
constexpr int most_on_level(int level, int count) {
  return level < 10 ? std::min(1 << 3 * level, count) : count;
}

/// Bit `axis` of an octant is set in the upper half of that axis.
struct Box {
  Run points[2];
  int parent = -1;
  int first_child = 0;
  std::uint8_t level = 0;
  std::uint8_t octant = 0;
  std::uint8_t children_with[2] = {};  ///< For each kind, a bit for each octant.

  [[nodiscard]] FARFIELD_INLINE unsigned children() const { return children_with[0] | children_with[1]; }
  [[nodiscard]] FARFIELD_INLINE bool is_leaf() const { return children() == 0; }

  /// The child in an octant that has one.
  [[nodiscard]] FARFIELD_INLINE int child(int in_octant) const {
    return first_child + count_bits(children() & ((1U << in_octant) - 1));
  }

  /// The child in an octant, if it holds points of `kind`; else -1.
  [[nodiscard]] FARFIELD_INLINE int child_with(Kind kind, int in_octant) const {
    return (children_with[kind] >> in_octant & 1) != 0 ? child(in_octant) : -1;
  }
};

struct Centre {
  DoubleDouble axis[3];
};

/// The root is `mantissa * 2^exponent` from its centre to a face. The mantissa is 1, 1.25 or 1.5.
struct RootSize {
  double mantissa = 1;
  int exponent = 0;

  [[nodiscard]] FARFIELD_INLINE double half_width(int level) const {
    return mantissa * power_of_two(exponent - level);
  }
};

/// A box has 27 neighbours on its level, itself among them. Direction `d` is `(d % 3, d / 3 % 3, d / 9) - 1`.
inline constexpr int directions = 27;
inline constexpr int own_direction = 13;

/// Where a box lies as seen from another's parent: in which of its neighbours, and in which octant of that.
struct Relative {
  int direction;
  int octant;

  [[nodiscard]] constexpr int cell() const { return 8 * direction + octant; }
};

inline constexpr int far_cells = 8 * directions;

/// For the box `offset` widths, at most 3 along each axis, from a child in `octant`.
constexpr Relative relative_to_parent(int octant, int offset_x, int offset_y, int offset_z) {
  const int x = (octant & 1) + offset_x + 2;
  const int y = (octant >> 1 & 1) + offset_y + 2;
  const int z = (octant >> 2) + offset_z + 2;
  return {(x >> 1) + 3 * (y >> 1) + 9 * (z >> 1), (x & 1) + 2 * (y & 1) + 4 * (z & 1)};
}

struct TreeView {
  const Box* boxes = nullptr;
  const Centre* centres = nullptr;
  const int* neighbours = nullptr;            ///< `directions` for each box; -1 where there is none.
  const unsigned* leaf_neighbours = nullptr;  ///< For each box, a bit for each direction that holds a leaf.
  RootSize root;

  [[nodiscard]] FARFIELD_INLINE int neighbour(int box, int direction) const {
    return neighbours[int64_t{box} * directions + direction];
  }

  /// The far lists are never stored. Those of `parent`'s children draw on the cells around it, and this is
  /// the box with sources in one of them, or -1.
  [[nodiscard]] FARFIELD_INLINE int far_source(int parent, int cell) const {
    const int uncle = neighbour(parent, cell >> 3);
    return uncle < 0 ? -1 : boxes[uncle].child_with(source_kind, cell & 7);
  }

  /// The box after `box` and all it contains, in a walk through `top`; -1 at the end.
  [[nodiscard]] FARFIELD_INLINE int next_within(int box, int top) const {
    for (; box != top; box = boxes[box].parent) {
      if (boxes[boxes[box].parent].children() >> boxes[box].octant > 1) return box + 1;
    }
    return -1;
  }

  /// Calls `visit(source)` for each box in the far list of `box`.
  template <class Visit>
  FARFIELD_INLINE void far_list(int box, Visit visit) const {
    const int octant = boxes[box].octant;
    for (int cell = 0; cell < far_cells; ++cell) {
      bool far = false;
      for (int axis = 0, direction = cell >> 3; axis < 3; ++axis, direction /= 3)
        far = far || std::abs(2 * (direction % 3) + (cell >> axis & 1) - 2 - (octant >> axis & 1)) > 1;
      if (const int source = far ? far_source(boxes[box].parent, cell) : -1; source >= 0) visit(source);
    }
  }

  /// Goes through `top` and the boxes with sources below it, but not below one for which `enter` is false.
  template <class Enter>
  FARFIELD_INLINE void descend(int top, Enter enter) const {
    for (int box = top; box >= 0;) {
      const Box& source = boxes[box];
      const bool deeper = source.points[source_kind].size() > 0 && enter(box) && !source.is_leaf();
      box = deeper ? source.first_child : next_within(box, top);
    }
  }

  /// From the centre of `from` to that of `to`.
  [[nodiscard]] FARFIELD_INLINE double apart(int from, int to, int axis) const {
    const DoubleDouble a = centres[to].axis[axis];
    const DoubleDouble b = centres[from].axis[axis];
    return (a.high - b.high) + (a.low - b.low);
  }

  /// Coordinates about a box's centre, in which its faces are at plus and minus the root's mantissa.
  [[nodiscard]] FARFIELD_INLINE Frame frame(int box) const {
    const Centre& centre = centres[box];
    return {{centre.axis[0], centre.axis[1], centre.axis[2]}, power_of_two(boxes[box].level - root.exponent)};
  }
};

}  // namespace farfield::FARFIELD_BACKEND
