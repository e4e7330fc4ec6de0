// Closes the openings that have no width: seams whose two rims differ by rounding, and the slits that flat
// triangles leave. Only boundary edges are touched, so a gap between closed bodies stays however thin it is.
#include <map>
#include <set>

#include "fmm/mesh/disjoint_sets.hpp"
#include "fmm/mesh/point_tree.hpp"
#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {
namespace {

// Files hold as few as seven digits. A seam may be this wide, relative to the coordinates at hand...
constexpr double seam_of_coordinates = 2e-6;
// ...and to the mesh's size, so that a mesh far from the origin keeps its real gaps...
constexpr double seam_of_size = 1e-4;
// ...and to the triangles on either side, so that a fine part of a graded mesh keeps its own.
constexpr double seam_of_height = 1e-2;
// Sheets that leave two rims within about 2.5 degrees of each other are parallel plates, not a seam.
constexpr double parallel_cosine = 0.999;
// Bounds the work where a heap of edges lies in one place.
constexpr int most_partners = 32;

/// From a side straight to the opposite corner.
Point altitude(const Draft& draft, int side) {
  const Point& start = draft.vertices[draft.start(side)];
  const Point along = unit(draft.vertices[draft.end(side)] - start);
  const Point to_apex = draft.vertices[draft.apex(side)] - start;
  return to_apex - dot(to_apex, along) * along;
}

using VertexPair = std::pair<int, int>;

VertexPair edge_between(int a, int b) { return {std::min(a, b), std::max(a, b)}; }

/// For the longest edge of each flat triangle, the corner that lies on it.
std::map<VertexPair, int> middle_corners(const Draft& draft) {
  std::map<VertexPair, int> middles;
  for (Triangle t : draft.flat) {
    const auto span = [&](int a, int b) { return length(draft.vertices[t[a]] - draft.vertices[t[b]]); };
    if (span(1, 2) > span(0, 1)) std::swap(t[0], t[2]);
    if (span(0, 2) > span(0, 1)) std::swap(t[1], t[2]);
    if (t[0] != t[2] && t[1] != t[2]) middles.emplace(edge_between(t[0], t[1]), t[2]);
  }
  return middles;
}

}  // namespace

bool stitch_seams(Draft& draft, const Edges& edges) {
  if (edges.boundary.empty()) return false;
  std::vector<PointTree::Entry> midpoints;
  Bounds bounds;
  midpoints.reserve(edges.boundary.size());
  for (const int side : edges.boundary) midpoints.push_back({draft.midpoint(side), side});
  for (int side = 0; side < 3 * draft.size(); ++side) bounds.include(draft.vertices[draft.start(side)]);
  const PointTree tree(std::move(midpoints));
  const double widest =
      std::min(seam_of_coordinates * std::max(magnitude(bounds.lower), magnitude(bounds.upper)),
               seam_of_size * bounds.diagonal());
  const auto apart = [&](int a, int b) { return magnitude(draft.vertices[a] - draft.vertices[b]); };

  DisjointSets same(draft.vertices.size());
  std::size_t merged = 0;
  for (const int side : edges.boundary) {
    const int a = draft.start(side), b = draft.end(side);
    const Point inwards = altitude(draft, side), middle = draft.midpoint(side);
    const double reach = std::min(widest, seam_of_height * std::min(length(inwards), apart(a, b)));
    int partners = 0;
    tree.search(Bounds{middle, middle}.widened(reach), [&](const PointTree::Entry& other) {
      if (other.label <= side) return ++partners < most_partners;
      int c = draft.start(other.label), d = draft.end(other.label);
      if (apart(a, d) < apart(a, c)) std::swap(c, d);
      const Point other_inwards = altitude(draft, other.label);
      if (std::max(apart(a, c), apart(b, d)) <= std::min(reach, seam_of_height * length(other_inwards)) &&
          dot(unit(inwards), unit(other_inwards)) < parallel_cosine) {
        merged += same.unite(a, c) ? 1 : 0;
        merged += same.unite(b, d) ? 1 : 0;
      }
      return ++partners < most_partners;
    });
  }
  for (std::vector<Triangle>* triangles : {&draft.triangles, &draft.flat}) {
    for (Triangle& triangle : *triangles) {
      for (int& vertex : triangle) vertex = same.first_of(vertex);
    }
  }
  draft.repairs.merged_vertices += merged;
  return merged > 0;
}

bool close_slits(Draft& draft, const Edges& edges) {
  if (draft.flat.empty() || edges.boundary.empty()) return false;
  std::map<VertexPair, int> middles = middle_corners(draft);
  std::vector<char> on_boundary(draft.vertices.size());
  for (const int side : edges.boundary) on_boundary[draft.start(side)] = on_boundary[draft.end(side)] = 1;
  // A flat triangle that merely hung on the rim of a sheet has left no slit.
  std::erase_if(middles, [&](const auto& entry) { return on_boundary[entry.second] == 0; });
  std::set<VertexPair> rim;
  for (const int side : edges.boundary) rim.insert(edge_between(draft.start(side), draft.end(side)));

  std::vector<Triangle> triangles;
  std::vector<int> origins;
  for (int t = 0; t < draft.size(); ++t) {
    for (std::vector<Triangle> parts = {draft.triangles[t]}; !parts.empty();) {
      Triangle part = parts.back();
      parts.pop_back();
      bool split = false;
      for (int corner = 0; corner < 3 && !split; ++corner) {
        const int a = part[corner], b = part[(corner + 1) % 3], apex = part[(corner + 2) % 3];
        const auto found = middles.find(edge_between(a, b));
        split = found != middles.end() && rim.contains(found->first) && found->second != apex;
        if (!split) continue;
        const int middle = found->second;
        middles.erase(found);
        rim.insert({edge_between(a, middle), edge_between(middle, b)});
        parts.insert(parts.end(), {{middle, b, apex}, {a, middle, apex}});
      }
      if (split) continue;
      triangles.push_back(part);
      origins.push_back(draft.origins[t]);
    }
  }
  const std::size_t splits = triangles.size() - draft.triangles.size();
  draft.repairs.split_triangles += splits;
  draft.triangles = std::move(triangles);
  draft.origins = std::move(origins);
  return splits > 0;
}

}  // namespace farfield::meshing
