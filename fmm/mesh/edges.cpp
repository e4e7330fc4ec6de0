// Links the sides of triangles that have the same two vertices.
#include <cstdint>

#include "fmm/mesh/buckets.hpp"
#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {

Edges find_edges(const Draft& draft) {
  Edges edges;
  edges.next.resize(3 * draft.triangles.size());
  const auto lower_vertex = [&](int side) { return std::min(draft.start(side), draft.end(side)); };
  const auto upper_vertex_and_side = [&](int side) {
    return static_cast<std::int64_t>(std::max(draft.start(side), draft.end(side))) << 32 | side;
  };
  const auto link = [&](std::span<std::int64_t> items) {
    const auto side = [&](std::size_t i) { return static_cast<int>(items[i] & 0xFFFFFFFF); };
    for (std::size_t first = 0, last = 0; first < items.size(); first = ++last) {
      for (; last + 1 < items.size() && items[last + 1] >> 32 == items[first] >> 32; ++last) {
        edges.next[side(last)] = side(last + 1);
      }
      edges.next[side(last)] = side(first);
      if (last == first) edges.boundary.push_back(side(first));
      if (last > first + 1) edges.junctions.push_back(side(first));
    }
  };
  for_each_bucket(3 * draft.size(), draft.vertices.size(), lower_vertex, upper_vertex_and_side, link);
  return edges;
}

}  // namespace farfield::meshing
