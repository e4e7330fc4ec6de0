// A k-d tree that finds the points in a box. Node `n` has the children `2 n` and `2 n + 1`, which hold the
// two halves of its entries.
#pragma once

#include <bit>
#include <vector>

#include "fmm/mesh/geometry.hpp"

namespace farfield::meshing {

class PointTree {
 public:
  struct Entry {
    Point point;
    int label;
  };

  explicit PointTree(std::vector<Entry> entries)
      : entries_(std::move(entries)), bounds_(2 * std::bit_ceil(entries_.size() / leaf_size + 1)) {
    build(1, 0, entries_.size());
  }

  /// Calls `visit(entry)` for each point in the box, until it returns false.
  template <class Visit>
  void search(const Bounds& box, const Visit& visit) const {
    search(box, visit, 1, 0, entries_.size());
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  void build(std::size_t node, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) bounds_[node].include(entries_[i].point);
    if (end - begin <= leaf_size) return;
    const Point size = bounds_[node].upper - bounds_[node].lower;
    const auto axis = std::max_element(size.begin(), size.end()) - size.begin();
    const std::size_t middle = (begin + end) / 2;
    std::nth_element(entries_.begin() + begin, entries_.begin() + middle, entries_.begin() + end,
                     [axis](const Entry& a, const Entry& b) { return a.point[axis] < b.point[axis]; });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
  }

  template <class Visit>
  bool search(const Bounds& box, const Visit& visit, std::size_t node, std::size_t begin,
              std::size_t end) const {
    if (!box.meets(bounds_[node])) return true;
    if (end - begin > leaf_size) {
      const std::size_t middle = (begin + end) / 2;
      return search(box, visit, 2 * node, begin, middle) && search(box, visit, 2 * node + 1, middle, end);
    }
    for (std::size_t i = begin; i < end; ++i) {
      if (box.holds(entries_[i].point) && !visit(entries_[i])) return false;
    }
    return true;
  }

  std::vector<Entry> entries_;
  std::vector<Bounds> bounds_;
};

}  // namespace farfield::meshing
