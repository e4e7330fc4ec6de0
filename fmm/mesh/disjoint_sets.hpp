// Sets of the integers below a count, each known by its smallest member.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace farfield::meshing {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parent_(count) { std::iota(parent_.begin(), parent_.end(), 0); }

  int first_of(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  /// Whether they were in different sets.
  bool unite(int a, int b) {
    a = first_of(a);
    b = first_of(b);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<int> parent_;
};

}  // namespace farfield::meshing
