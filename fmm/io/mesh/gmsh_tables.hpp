// The two numberings of a Gmsh file: its element types, and the tags of its nodes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fmm/io/mesh/mesh_parts.hpp"

namespace farfield::io {

struct GmshType {
  int number;
  Shape shape;
  std::size_t nodes;
};

/// Elements up to the fifth order. The corners always come first.
inline constexpr auto gmsh_types = [] {
  using enum Shape;
  return std::to_array<GmshType>(
      {{2, triangle, 3},        {9, triangle, 6},        {20, triangle, 9},      {21, triangle, 10},
       {22, triangle, 12},      {23, triangle, 15},      {24, triangle, 15},     {25, triangle, 21},
       {3, quadrilateral, 4},   {16, quadrilateral, 8},  {10, quadrilateral, 9}, {36, quadrilateral, 16},
       {37, quadrilateral, 25}, {38, quadrilateral, 36}, {4, tetrahedron, 4},    {11, tetrahedron, 10},
       {29, tetrahedron, 20},   {30, tetrahedron, 35},   {31, tetrahedron, 56},  {5, hexahedron, 8},
       {17, hexahedron, 20},    {12, hexahedron, 27},    {92, hexahedron, 64},   {93, hexahedron, 125},
       {94, hexahedron, 216},   {6, prism, 6},           {18, prism, 15},        {13, prism, 18},
       {90, prism, 40},         {91, prism, 75},         {106, prism, 126},      {7, pyramid, 5},
       {19, pyramid, 13},       {14, pyramid, 14},       {118, pyramid, 30},     {119, pyramid, 55},
       {120, pyramid, 91},      {15, other, 1},          {1, other, 2},          {8, other, 3},
       {26, other, 4},          {27, other, 5},          {28, other, 6}});
}();

/// Finds a node's place in the file from its tag. Tags may come in any order, and with any gaps.
class NodeTags {
 public:
  void add(std::int64_t tag) { nodes_.emplace_back(tag, static_cast<int>(nodes_.size())); }

  /// To be called between `add` and `find`. Returns whether all tags differ.
  bool sort() {
    if (!std::is_sorted(nodes_.begin(), nodes_.end())) std::sort(nodes_.begin(), nodes_.end());
    return std::ranges::adjacent_find(nodes_, {}, &Node::first) == nodes_.end();
  }

  /// -1 for a tag that no node has.
  [[nodiscard]] int find(std::int64_t tag) const {
    if (nodes_.empty()) return -1;
    const auto without_gaps = static_cast<std::size_t>(tag - nodes_[0].first);
    if (without_gaps < nodes_.size() && nodes_[without_gaps].first == tag) return nodes_[without_gaps].second;
    const auto found = std::ranges::lower_bound(nodes_, tag, {}, &Node::first);
    return found != nodes_.end() && found->first == tag ? found->second : -1;
  }

 private:
  using Node = std::pair<std::int64_t, int>;
  std::vector<Node> nodes_;
};

}  // namespace farfield::io
