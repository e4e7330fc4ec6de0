// Which boxes meet other than by M2L, found by walking the tree.
//
// Follow a source and a target down from the root while their boxes touch. If the boxes part, they are in
// each other's far list. Otherwise one of them is a leaf first, and the other may go on down. The pair is
// then summed directly, unless that other point lies in a heavy box that does not touch the leaf: the largest
// such box stands in for its points through proxy points. The rule is the same from both ends, up to
// `widest_proxy_gap`. A leaf that is too wide for the kernel's proxies meets all such points directly.
#pragma once

#include "tree/status.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Sets of a box's faces: bit `axis` for the lower face, and bit `3 + axis` for the upper.
inline constexpr unsigned all_faces = 63;

/// The faces of its parent that a child lies against.
constexpr unsigned faces_of_octant(unsigned octant) { return (~octant & 7U) | octant << 3; }

/// The faces that a box inside another must lie against to touch that one's neighbour in `direction`.
constexpr unsigned faces_towards(int direction) {
  // For each face, the directions that lead through it.
  constexpr unsigned through[] = {0111111111, 07007007, 0777, 0444444444, 0700700700, 0777000000};
  unsigned faces = 0;
  for (int face = 0; face < 6; ++face) faces |= (through[face] >> direction & 1) << face;
  return faces;
}

constexpr bool lies_against(unsigned faces, unsigned wanted) { return (faces & wanted) == wanted; }

/// A box takes a leaf's sources through its proxy points only this many levels below it. The gradient comes
/// from differences of the potential across the box, and loses a bit with each level.
inline constexpr int widest_proxy_gap = 4;

struct NearWalk {
  TreeView tree;
  int proxy_limit;
  const TreeStatus* status;
  double narrowest_proxies;

  [[nodiscard]] FARFIELD_INLINE bool meets_proxies(int leaf_level) const {
    return leaf_level + 1 >= status->first_proxy_level;
  }

  [[nodiscard]] FARFIELD_INLINE bool is_heavy(int box, Kind kind) const {
    return tree.boxes[box].points[kind].size() > proxy_limit &&
           (narrowest_proxies == 0 || status->root.half_width(tree.boxes[box].level) >= narrowest_proxies);
  }

  /// Calls `visit(box, by_proxy)` for each box on the level of `leaf` or below whose sources it takes,
  /// in the directions that have a bit in `among`.
  template <class Visit>
  FARFIELD_INLINE void smaller_sources(int leaf, unsigned among, Visit visit) const {
    const bool by_proxies = meets_proxies(tree.boxes[leaf].level);
    unsigned present = 0;
    FARFIELD_UNROLL
    for (int direction = 0; direction < directions; ++direction)
      present |= (tree.neighbour(leaf, direction) >= 0 ? 1U : 0U) << direction;
    for (unsigned left = present & among; left != 0; left &= left - 1) {
      const int direction = lowest_bit(left);
      const int top = tree.neighbour(leaf, direction);
      const unsigned facing = faces_towards(directions - 1 - direction);
      for (int box = top; box >= 0;) {
        const Box& source = tree.boxes[box];
        const bool touches = box == top || lies_against(faces_of_octant(source.octant), facing);
        if (by_proxies && touches && !source.is_leaf() && is_heavy(box, source_kind)) {
          box = source.first_child;
          continue;
        }
        if (source.points[source_kind].size() > 0) visit(box, !touches && is_heavy(box, source_kind));
        box = tree.next_within(box, top);
      }
    }
  }

  /// Calls `visit(leaf, both_ways)` for each larger leaf whose sources are summed directly at the targets of
  /// `leaf`. With `both_ways`, the larger leaf takes this one's sources directly too.
  template <class Visit>
  FARFIELD_INLINE void larger_direct_sources(int leaf, Visit visit) const {
    // If any heavy box on the way down has parted from a leaf, then the smallest one has.
    unsigned faces = all_faces;
    unsigned history = ~0U;  // Each step's faces, the latest lowest.
    for (int box = leaf; box > 0; box = tree.boxes[box].parent) {
      const unsigned step = is_heavy(box, target_kind) ? faces_of_octant(tree.boxes[box].octant) : all_faces;
      faces &= step;
      history = history << 6 | step;
      unsigned faces_within_gap = all_faces;
      for (int back = 0; back < widest_proxy_gap; ++back) faces_within_gap &= history >> 6 * back;
      if (!meets_proxies(tree.boxes[box].level - 1)) faces = faces_within_gap = all_faces;
      for_leaves_beside(tree.boxes[box].parent, [&](int source, unsigned wanted) {
        if (lies_against(faces_within_gap, wanted)) visit(source, lies_against(faces, wanted));
      });
    }
  }

  /// Calls `visit(leaf)` for each larger leaf whose sources reach `box` through its proxy points.
  template <class Visit>
  FARFIELD_INLINE void larger_proxy_sources(int box, Visit visit) const {
    if (!is_heavy(box, target_kind)) return;
    const unsigned own_faces = faces_of_octant(tree.boxes[box].octant);
    unsigned parent_faces = all_faces;
    int above = tree.boxes[box].parent;
    for (int gap = 1; gap <= widest_proxy_gap && above > 0; ++gap, above = tree.boxes[above].parent) {
      if (!meets_proxies(tree.boxes[above].level)) return;
      for_leaves_beside(above, [&](int source, unsigned wanted) {
        if (lies_against(parent_faces, wanted) && !lies_against(own_faces, wanted)) visit(source);
      });
      parent_faces &= faces_of_octant(tree.boxes[above].octant);
    }
  }

 private:
  template <class Visit>
  FARFIELD_INLINE void for_leaves_beside(int branch, Visit visit) const {
    for (unsigned left = tree.leaf_neighbours[branch]; left != 0; left &= left - 1) {
      const int leaf = tree.neighbour(branch, lowest_bit(left));
      if (tree.boxes[leaf].points[source_kind].size() > 0) visit(leaf, faces_towards(lowest_bit(left)));
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
