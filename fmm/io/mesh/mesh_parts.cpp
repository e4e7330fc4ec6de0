#include "fmm/io/mesh/mesh_parts.hpp"

#include <algorithm>

#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

/// A face of a cell, wound outwards. A triangle ends in -1.
using CellFace = std::array<int, 4>;

std::span<const CellFace> faces_of(Shape shape) {
  static constexpr CellFace tetrahedron[] = {{0, 2, 1, -1}, {0, 1, 3, -1}, {1, 2, 3, -1}, {2, 0, 3, -1}};
  static constexpr CellFace pyramid[] = {
      {0, 3, 2, 1}, {0, 1, 4, -1}, {1, 2, 4, -1}, {2, 3, 4, -1}, {3, 0, 4, -1}};
  static constexpr CellFace prism[] = {
      {0, 2, 1, -1}, {3, 4, 5, -1}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}};
  static constexpr CellFace hexahedron[] = {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                            {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};
  if (shape == Shape::tetrahedron) return tetrahedron;
  if (shape == Shape::pyramid) return pyramid;
  if (shape == Shape::prism) return prism;
  return hexahedron;
}

}  // namespace

void MeshParts::enter_groups(std::span<const std::string> names) {
  std::vector<int> membership;
  for (const std::string& name : names) {
    if (name.empty() || name == "*") continue;
    const auto [entry, is_new] =
        group_by_name_.emplace(printable_name(name), static_cast<int>(groups_.size()));
    if (is_new) groups_.push_back({entry->first, {}});
    membership.push_back(entry->second);
  }
  memberships_.push_back(std::move(membership));
}

void MeshParts::add_face(std::span<const int> corners) {
  if (corners.size() > 3) polygons_.push_back({triangles_.size(), corners.size()});
  for (std::size_t last = 2; last < corners.size(); ++last) {
    for (const int group : memberships_.back()) {
      groups_[group].triangles.push_back(static_cast<int>(triangles_.size()));
    }
    triangles_.push_back({corners[0], corners[last - 1], corners[last]});
  }
}

void MeshParts::add_cell(Shape shape, std::span<const int> nodes) {
  const std::span<const int> corners = nodes.first(corners_of(shape));
  if (!is_solid(shape)) {
    add_face(corners);
  } else if (triangles_.empty()) {
    solids_.push_back({shape, static_cast<int>(memberships_.size() - 1), {}});
    std::ranges::copy(corners, solids_.back().corners.begin());
  }
}

void MeshParts::add_outer_faces() {
  const auto for_each_face = [&](const auto& visit) {
    for (const Solid& solid : solids_) {
      for (CellFace face : faces_of(solid.shape)) {
        for (int& corner : face) corner = corner < 0 ? corner : solid.corners[corner];
        visit(solid, face);
      }
    }
  };
  std::vector<std::pair<CellFace, std::size_t>> faces;
  for_each_face([&](const Solid&, CellFace face) {
    std::sort(face.begin(), face.end());
    faces.emplace_back(face, faces.size());
  });
  std::sort(faces.begin(), faces.end());
  std::vector<char> shared(faces.size());
  for (std::size_t i = 1; i < faces.size(); ++i) {
    if (faces[i].first == faces[i - 1].first) shared[faces[i].second] = shared[faces[i - 1].second] = 1;
  }
  std::size_t number = 0;
  memberships_.emplace_back();
  for_each_face([&](const Solid& solid, const CellFace& face) {
    if (shared[number++] != 0) return;
    memberships_.back() = memberships_[solid.membership];
    add_face(std::span(face).first(face[3] < 0 ? 3 : 4));
  });
}

Mesh MeshParts::finish(double scale) && {
  if (triangles_.empty()) add_outer_faces();
  if (triangles_.empty()) refuse("has no faces, only points or lines; a surface mesh is needed");
  for (const auto& [first, corners] : polygons_) {
    divide_polygon(std::span(triangles_).subspan(first, corners - 2), vertices);
  }
  for (Point& vertex : vertices) {
    for (double& coordinate : vertex) coordinate *= scale;
  }
  std::erase_if(groups_, [](const Group& group) { return group.triangles.empty(); });
  return {std::move(vertices), std::move(triangles_), std::move(groups_)};
}

}  // namespace farfield::io
