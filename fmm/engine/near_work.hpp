// The neighbour bookmarks, told in the terms of pair_work.hpp.
#pragma once

#include "fmm/engine/sum.hpp"
#include "tree/near_lists.hpp"

namespace farfield::FARFIELD_BACKEND {

/// What the three kinds of near work share. Item `i` is box `listed[i]`, and has row `i` of the list.
template <class Charge, class Result, class Entry>
struct ListedWork : PairArrays<Charge, Result> {
  static constexpr bool even = false;

  TreeView tree;
  const int* listed = nullptr;
  List<Entry> list;
  double unit = 1;  ///< The sum's unit of length.
  int proxy_count = 0;
  int proxy_row_length = 0;

  /// Puts the proxy points on the faces of the box whose frame the other points are in.
  [[nodiscard]] FARFIELD_INLINE Frame proxy_frame() const { return {{}, tree.root.mantissa}; }
};

/// P2P, in the frame of the target leaf.
struct NearWork : ListedWork<double, double, SourceRun> {
  [[nodiscard]] FARFIELD_INLINE int parts(int /*item*/) const { return 1; }

  [[nodiscard]] FARFIELD_INLINE PairBlock block(int item, int /*part*/) const {
    const Frame frame = tree.frame(listed[item]);
    return {frame,
            frame,
            tree.boxes[listed[item]].points[target_kind],
            list.bookmarks[item],
            list.bookmarks[item + 1],
            0,
            0,
            frame.scale * unit};
  }

  [[nodiscard]] FARFIELD_INLINE SourceRun run(const PairBlock& /*block*/, int64_t index) const {
    return list.entries[index];
  }
};

/// M2P: the proxy charges of smaller boxes at a leaf's targets, each in the smaller box's frame.
template <class Real>
struct FromProxiesWork : ListedWork<Real, double, int> {
  const int* heavy_ranks = nullptr;

  [[nodiscard]] FARFIELD_INLINE int parts(int item) const {
    return static_cast<int>(this->list.bookmarks[item + 1] - this->list.bookmarks[item]);
  }

  [[nodiscard]] FARFIELD_INLINE PairBlock block(int item, int part) const {
    const int box = this->list.entries[this->list.bookmarks[item] + part];
    const Frame frame = this->tree.frame(box);
    return {frame,
            this->proxy_frame(),
            this->tree.boxes[this->listed[item]].points[target_kind],
            0,
            1,
            int64_t{heavy_ranks[box]} * this->proxy_row_length,
            0,
            frame.scale * this->unit};
  }

  [[nodiscard]] FARFIELD_INLINE SourceRun run(const PairBlock& /*block*/, int64_t /*index*/) const {
    return {{0, this->proxy_count}};
  }
};

/// P2L: the potential of larger leaves' sources at a heavy box's proxy points, in that box's units.
template <class Real>
struct ToProxiesWork : ListedWork<double, Real, SourceRun> {
  [[nodiscard]] FARFIELD_INLINE int parts(int item) const {
    return this->list.bookmarks[item + 1] > this->list.bookmarks[item] ? 1 : 0;
  }

  [[nodiscard]] FARFIELD_INLINE PairBlock block(int item, int /*part*/) const {
    return {this->proxy_frame(),
            this->tree.frame(this->listed[item]),
            {0, this->proxy_count},
            this->list.bookmarks[item],
            this->list.bookmarks[item + 1],
            0,
            int64_t{item} * this->proxy_row_length,
            this->tree.root.mantissa};
  }

  [[nodiscard]] FARFIELD_INLINE SourceRun run(const PairBlock& /*block*/, int64_t index) const {
    return this->list.entries[index];
  }
};

}  // namespace farfield::FARFIELD_BACKEND
