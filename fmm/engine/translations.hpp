// Which rows meet in each translation: the tree, told in the terms of product_work.hpp.
#pragma once

#include "kernels/product_work.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

enum class Route {
  in_place,       ///< A listed box to itself.
  to_listed,      ///< A listed box to the row of its place in the list.
  from_listed,    ///< The reverse.
  from_children,  ///< M2M: the children of a listed branch to it.
  from_far,       ///< M2L: the far lists to the children of a listed branch.
  from_parent,    ///< L2L: a listed branch to its children.
};

/// One type for every route, so that the products are compiled once. The route is the same throughout a
/// call, and costs nothing beside a matrix product.
template <class Real>
struct TranslationWork : ProductArrays<Real> {
  Route route = Route::in_place;
  TreeView tree;
  const int* listed = nullptr;
  Kind needed = source_kind;  ///< A box without points of this kind is passed over.

  [[nodiscard]] FARFIELD_INLINE int target(int group, int octant) const {
    const Box& box = tree.boxes[listed[group]];
    if (route == Route::from_far || route == Route::from_parent) return box.child_with(needed, octant);
    if (box.points[needed].size() == 0) return -1;
    return route == Route::to_listed ? group : listed[group];
  }

  [[nodiscard]] FARFIELD_INLINE int source(int group, int cell) const {
    if (route == Route::from_far) return tree.far_source(listed[group], cell);
    if (route == Route::from_children) return tree.boxes[listed[group]].child_with(needed, cell);
    return route == Route::from_listed ? group : listed[group];
  }
};

}  // namespace farfield::FARFIELD_BACKEND
