// New meshes from old ones: moved, scaled, rotated and joined.
#include "fmm/mesh/arguments.hpp"

namespace farfield {
namespace meshing {
namespace {

/// `rows * x + offset` for every vertex `x`.
Mesh transformed(const Mesh& mesh, const Corners& rows, const Point& offset) {
  std::vector<Point> vertices = mesh.vertices();
  for (Point& x : vertices) x = Point{dot(rows[0], x), dot(rows[1], x), dot(rows[2], x)} + offset;
  return {std::move(vertices), mesh.triangles(), mesh.groups()};
}

Corners diagonal_matrix(const Point& d) { return {{{d[0], 0, 0}, {0, d[1], 0}, {0, 0, d[2]}}}; }

}  // namespace
}  // namespace meshing

Mesh Mesh::moved(const Point& offset) const {
  meshing::check_finite("offset", offset);
  return meshing::transformed(*this, meshing::diagonal_matrix({1, 1, 1}), offset);
}

Mesh Mesh::scaled(double factor) const { return stretched({factor, factor, factor}); }

Mesh Mesh::stretched(const Point& factors) const {
  meshing::check_positive("factor", factors);
  return meshing::transformed(*this, meshing::diagonal_matrix(factors), {});
}

Mesh Mesh::rotated(const Point& axis, double radians) const {
  using namespace meshing;
  check_finite("axis", axis);
  check_finite("the angle", std::array{radians});
  check_positive("the length of axis", std::array{length(axis)});
  const Point n = unit(axis);
  Corners rows = diagonal_matrix({1, 1, 1});
  for (Point& e : rows) {  // Rodrigues' formula.
    e = std::cos(radians) * e + std::sin(radians) * cross(e, n) + (1 - std::cos(radians)) * dot(n, e) * n;
  }
  return transformed(*this, rows, {});
}

Mesh join(std::span<const Mesh> meshes) {
  std::vector<Point> vertices;
  std::vector<Triangle> triangles;
  std::vector<Group> groups;
  for (const Mesh& mesh : meshes) {
    const auto first_vertex = static_cast<int>(vertices.size());
    for (const Group& group : mesh.groups()) {
      for (int& t : groups.emplace_back(group).triangles) t += static_cast<int>(triangles.size());
    }
    for (const auto& [a, b, c] : mesh.triangles()) {
      triangles.push_back({first_vertex + a, first_vertex + b, first_vertex + c});
    }
    vertices.insert(vertices.end(), mesh.vertices().begin(), mesh.vertices().end());
  }
  return {std::move(vertices), std::move(triangles), std::move(groups)};
}

}  // namespace farfield
