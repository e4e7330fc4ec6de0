// Which rows meet in each translation: the tree, told in the terms of product_work.hpp.
#pragma once

#include "fmm/engine/rows.hpp"
#include "kernels/product_work.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

enum class Route {
  row_by_row,     ///< Each row to the one of its number.
  in_place,       ///< A listed leaf to itself.
  to_listed,      ///< A listed box to the row of its place among the groups.
  from_listed,    ///< The reverse.
  from_children,  ///< M2M: the children of a listed branch to it.
  from_far,       ///< M2L: the far lists to the children of a listed branch.
  from_images,    ///< The same in a turned frame, where a source has a row for each reflection.
  from_parent,    ///< L2L: a listed branch to its children.
};

struct Routing {
  Route route = Route::row_by_row;
  Range groups;
  const int* listed = nullptr;  ///< Null lists the boxes from the targets' first on.
  Kind needed = source_kind;    ///< A box without points of this kind is passed over.
  int turns = 0;                ///< How often the frame's axes have gone from x, y, z to y, z, x.
};

/// One type for every route, so that the products are compiled once. The route is the same throughout a
/// call, and costs nothing beside a matrix product.
template <class Real>
struct TranslationWork : ProductArrays<Real> {
  Routing routing;
  TreeView tree;
  int first_source = 0;
  int first_target = 0;

  [[nodiscard]] FARFIELD_INLINE int target(int group, int octant) const {
    const Route route = routing.route;
    if (route == Route::row_by_row) return group;
    const Box& box = tree.boxes[box_of(group)];
    if (route >= Route::from_far)
      return row_of(box.child_with(routing.needed, unturned(octant, 2)), first_target);
    if (box.points[routing.needed].size() == 0 || (route == Route::in_place && !box.is_leaf())) return -1;
    return route == Route::to_listed ? group - routing.groups.begin() : box_of(group) - first_target;
  }

  [[nodiscard]] FARFIELD_INLINE int source(int group, int cell) const {
    const Route route = routing.route;
    if (route == Route::from_far) return row_of(tree.far_source(routing.listed[group], cell), first_source);
    if (route == Route::from_images) return image(routing.listed[group], cell);
    if (route == Route::from_children)
      return row_of(tree.boxes[routing.listed[group]].child_with(routing.needed, cell), first_source);
    if (route == Route::row_by_row) return group;
    return route == Route::from_listed ? group - routing.groups.begin() : box_of(group) - first_source;
  }

 private:
  [[nodiscard]] FARFIELD_INLINE int box_of(int group) const {
    return routing.listed != nullptr ? routing.listed[group] : first_target + group;
  }

  FARFIELD_INLINE static int row_of(int box, int first) { return box < 0 ? -1 : box - first; }

  /// From the turned frame to the tree's, for a number with a digit for each axis.
  [[nodiscard]] FARFIELD_INLINE int unturned(int digits, int base) const {
    for (int turn = 0; turn < routing.turns; ++turn)
      digits = digits % (base * base) * base + digits / (base * base);
    return digits;
  }

  /// The side of the parent's centre on which a cell lies tells the reflection.
  [[nodiscard]] FARFIELD_INLINE int image(int parent, int cell) const {
    const int box = tree.far_source(parent, 8 * unturned(cell >> 3, 3) + unturned(cell & 7, 2));
    int reflection = 0;
    for (int axis = 0, direction = cell >> 3; axis < 3; ++axis, direction /= 3)
      reflection |= (2 * (direction % 3) + (cell >> axis & 1) < 3 ? 1 : 0) << axis;
    return box < 0 ? -1 : 8 * (box - first_source) + reflection;
  }
};

/// Runs translations on one tree.
template <class Real>
struct Translator {
  Device& device;
  TreeView tree;
  Accuracy accuracy;

  /// One channel of each.
  void operator()(const TableView<Real>& table, const Routing& routing, const Rows<Real>& from,
                  int from_channel, const Rows<Real>& to, int to_channel) const {
    if (table.term_count == 0) return;
    const ProductArrays<Real> arrays{table,         routing.groups, from.channel(from_channel),
                                     from.stride(), from.count - 1, to.channel(to_channel),
                                     to.stride()};
    // The others cost little, and their rounding would add up from level to level.
    const Accuracy least = routing.route == Route::from_far ? Accuracy::rough : Accuracy::single;
    add_products<Real>(device, "translation",
                       TranslationWork<Real>{arrays, routing, tree, from.first, to.first},
                       std::max(accuracy, least));
  }

  /// Every channel, or with a `step` of 2 both parts at once.
  void operator()(const TableView<Real>& table, const Routing& routing, const Rows<Real>& from,
                  const Rows<Real>& to, int step = 1) const {
    for (int channel = 0; channel < from.sets * from.parts; channel += step)
      (*this)(table, routing, from, channel, to, channel);
  }
};

}  // namespace farfield::FARFIELD_BACKEND
