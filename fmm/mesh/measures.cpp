// What a mesh's report says: its size, the shape of its triangles, and where it is open.
#include <charconv>
#include <numbers>

#include "fmm/mesh/disjoint_sets.hpp"
#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {
namespace {

constexpr double sliver_quality = 0.1;

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

void measure_triangles(const Draft& draft, const Edges& edges, MeshReport& report) {
  std::vector<double> squared_edges, qualities;
  squared_edges.reserve((edges.next.size() + edges.boundary.size()) / 2);
  qualities.reserve(draft.size());
  double least_squared_sine = 1;
  for (int t = 0; t < draft.size(); ++t) {
    const Corners p = draft.corners(draft.triangles[t]);
    Point squares;
    for (int corner = 0; corner < 3; ++corner) {
      const Point edge = p[(corner + 1) % 3] - p[corner];
      squares[corner] = dot(edge, edge);
      if (edges.next[3 * t + corner] <= 3 * t + corner) squared_edges.push_back(squares[corner]);
    }
    const double twice_area = length(area_vector(p));
    qualities.push_back(2 * std::numbers::sqrt3 * twice_area / (squares[0] + squares[1] + squares[2]));
    // The smallest angle lies between the two longest edges.
    const double longest =
        std::max({squares[0] * squares[1], squares[1] * squares[2], squares[2] * squares[0]});
    least_squared_sine = std::min(least_squared_sine, twice_area * twice_area / longest);
    report.worst_quality = t == 0 ? qualities[0] : std::min(report.worst_quality, qualities.back());
    if (qualities.back() < sliver_quality) ++report.slivers;
  }
  report.shortest_edge = std::sqrt(std::ranges::min(squared_edges));
  report.longest_edge = std::sqrt(std::ranges::max(squared_edges));
  report.median_edge = std::sqrt(median_of(squared_edges));
  report.median_quality = median_of(qualities);
  report.smallest_angle = std::asin(std::sqrt(least_squared_sine)) * 180 / std::numbers::pi;
}

std::string place_of(const Point& p) {
  return std::string("(") + text_of(p[0]) + ", " + text_of(p[1]) + ", " + text_of(p[2]) + ")";
}

std::string edge_of(const Draft& draft, int side) {
  return "the edge from " + place_of(draft.vertices[draft.start(side)]) + " to " +
         place_of(draft.vertices[draft.end(side)]) + " of triangle " +
         std::to_string(draft.origins[side / 3]);
}

std::string describe_holes(const Draft& draft, const Edges& edges) {
  DisjointSets rims(draft.vertices.size());
  std::vector<char> on_rim(draft.vertices.size());
  for (const int side : edges.boundary) {
    rims.unite(draft.start(side), draft.end(side));
    on_rim[draft.start(side)] = on_rim[draft.end(side)] = 1;
  }
  int holes = 0, rim_edges = 0;
  for (int v = 0; v < std::ssize(on_rim); ++v) holes += on_rim[v] != 0 && rims.first_of(v) == v ? 1 : 0;
  const int first = edges.boundary.front();
  Bounds rim;
  for (const int side : edges.boundary) {
    if (rims.first_of(draft.start(side)) != rims.first_of(draft.start(first))) continue;
    rim.include(draft.vertices[draft.start(side)]);
    rim.include(draft.vertices[draft.end(side)]);
    ++rim_edges;
  }
  return (holes == 1 ? "the mesh has a hole"
                     : "the mesh has " + std::to_string(holes) + " holes, the first") +
         " around " + place_of(0.5 * (rim.lower + rim.upper)) + ", whose rim of " +
         std::to_string(rim_edges) + (rim_edges == 1 ? " edge" : " edges") + " includes " +
         edge_of(draft, first);
}

}  // namespace

std::string text_of(double number) {
  std::array<char, 16> text{};
  char* const end = text.data() + text.size();
  return {text.data(), std::to_chars(text.data(), end, number + 0.0, std::chars_format::general, 6).ptr};
}

MeshReport measure(const Draft& draft, const Edges& edges, const Pieces& pieces) {
  MeshReport report;
  report.closed = true;
  report.components = pieces.list.size();
  report.boundary_edges = edges.boundary.size();
  report.junction_edges = edges.junctions.size();
  report.repairs = draft.repairs;
  report.repairs.flipped_triangles = std::ranges::count(pieces.flipped, 1);
  Bounds bounds;
  for (const Piece& piece : pieces.list) {
    report.closed = report.closed && piece.closed;
    report.orientable = report.orientable && piece.orientable;
    report.cavities += piece.cavity ? 1 : 0;
    report.area += piece.area;
    report.volume += piece.cavity ? -piece.volume : piece.volume;
    bounds.include(piece.lower);
    bounds.include(piece.upper);
  }
  report.lower = bounds.lower;
  report.upper = bounds.upper;
  measure_triangles(draft, edges, report);
  return report;
}

std::string describe_opening(const Draft& draft, const Edges& edges, const Pieces& pieces) {
  if (!edges.boundary.empty()) return describe_holes(draft, edges);
  if (pieces.open_junction >= 0) {
    return "three or more sheets meet at a non-manifold edge, " + edge_of(draft, pieces.open_junction);
  }
  for (const Piece& piece : pieces.list) {
    if (piece.orientable) continue;
    return "the piece around " + place_of(0.5 * (piece.lower + piece.upper)) + " has only one side";
  }
  return {};
}

}  // namespace farfield::meshing
