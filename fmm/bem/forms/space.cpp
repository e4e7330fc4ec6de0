#include "fmm/bem/forms/space.hpp"

#include "fmm/arguments.hpp"

namespace farfield::bem {
namespace {

ShareRuns runs_by(const std::vector<Share>& shares, int runs, int Share::* key) {
  ShareRuns sorted{std::vector<int>(runs + 2), std::vector<Share>(shares.size())};
  for (const Share& share : shares) ++sorted.begin[share.*key + 2];
  std::partial_sum(sorted.begin.begin(), sorted.begin.end(), sorted.begin.begin());
  for (const Share& share : shares) sorted.shares[sorted.begin[share.*key + 1]++] = share;
  sorted.begin.pop_back();
  return sorted;
}

}  // namespace

ShareRuns Space::by_element() const { return runs_by(shares, elements, &Share::element); }
ShareRuns Space::by_function() const { return runs_by(shares, size, &Share::function); }

Space Space::weighted(const std::function<double(const Share&)>& weight) const {
  Space other{basis, components, elements, size};
  for (Share share : shares) {
    share.factor *= weight(share);
    if (share.factor != 0) other.shares.push_back(share);
  }
  return other;
}

Space constant_space(int elements, int components, int first, Basis basis) {
  Space space{basis, components, elements, first + elements * components};
  for (int element = 0; element < elements; ++element) {
    for (int local = 0; local < components * (basis == Basis::linear ? 3 : 1); ++local)
      space.shares.push_back({element, local, first + element * components + local % components, 1});
  }
  return space;
}

Space linear_space(const Mesh& mesh, int components, int first) {
  Space space{Basis::linear, components, static_cast<int>(mesh.size()),
              first + components * static_cast<int>(mesh.vertices().size())};
  for (int element = 0; element < space.elements; ++element) {
    for (int local = 0; local < 3 * components; ++local)
      space.shares.push_back(
          {element, local,
           first + mesh.triangles()[element][local / components] * components + local % components, 1});
  }
  return space;
}

std::vector<CurrentEdge> current_edges(const Mesh& mesh) {
  std::vector<std::array<int, 3>> sides;
  sides.reserve(3 * mesh.size());
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle) {
    const Triangle& corners = mesh.triangles()[triangle];
    for (int corner = 0; corner < 3; ++corner) {
      const auto [low, high] = std::minmax(corners[corner], corners[(corner + 1) % 3]);
      sides.push_back({low, high, triangle});
    }
  }
  std::ranges::sort(sides);
  std::vector<CurrentEdge> edges;
  for (std::size_t index = 1; index < sides.size(); ++index) {
    const auto [low, high, triangle] = sides[index];
    if (low == sides[index - 1][0] && high == sides[index - 1][1])
      edges.push_back({{low, high}, {sides[index - 1][2], triangle}});
  }
  return edges;
}

Space rwg_space(const Surface& surface) {
  Space space{Basis::rwg, 3, surface.size()};
  for (const auto& [ends, triangles] : current_edges(surface.mesh)) {
    for (const int triangle : triangles) {
      const Triangle& corners = surface.mesh.triangles()[triangle];
      int opposite = 0;
      while (corners[opposite] == ends[0] || corners[opposite] == ends[1]) ++opposite;
      const Panel& panel = surface.panels[triangle];
      const double side = length(panel.corners[(opposite + 1) % 3] - panel.corners[(opposite + 2) % 3]);
      space.shares.push_back(
          {triangle, opposite, space.size, (triangle == triangles[0] ? side : -side) / (2 * panel.area)});
    }
    ++space.size;
  }
  if (space.size == 0) refuse("no two triangles share an edge, so that the mesh can carry no current");
  return space;
}

void add_mass(const Surface& surface, const Space& test, const Space& trial, SparseEntries& entries,
              bool rotated) {
  const ShareRuns rows = test.by_element();
  const ShareRuns columns = trial.by_element();
  const TriangleRule& exact_for_squares = triangle_rules()[1];
  for (int triangle = 0; triangle < surface.size(); ++triangle) {
    const Panel& panel = surface.panels[triangle];
    for (const Share& row : rows[triangle]) {
      for (const Share& column : columns[triangle]) {
        double mean = 0;
        for (const TriangleRule::Node& node : exact_for_squares.nodes) {
          const Point tested = test.local_value(panel, node, row.local);
          mean += node.weight * dot(rotated ? cross(panel.normal, tested) : tested,
                                    trial.local_value(panel, node, column.local));
        }
        entries.add(row.function, column.function, mean * panel.area * row.factor * column.factor);
      }
    }
  }
}

std::vector<Point> function_places(const ShareRuns& by_function, std::span<const Panel> elements) {
  std::vector<Point> places(by_function.size());
  for (const Share& share : by_function.shares) {
    const auto count = static_cast<double>(by_function[share.function].size());
    places[share.function] = places[share.function] + 1 / count * elements[share.element].centroid;
  }
  return places;
}

}  // namespace farfield::bem
