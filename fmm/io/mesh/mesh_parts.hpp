// What the readers find in a file, in its order: vertices, faces of any number of corners, and solid cells.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "farfield/mesh.hpp"

namespace farfield::io {

/// Corners are in the order that Gmsh and VTK share. `other` is a point or a line.
enum class Shape { other, triangle, quadrilateral, tetrahedron, pyramid, prism, hexahedron };

constexpr std::size_t corners_of(Shape shape) {
  return std::array{0, 3, 4, 4, 5, 6, 8}[static_cast<int>(shape)];
}
constexpr bool is_solid(Shape shape) { return shape >= Shape::tetrahedron; }

class MeshParts {
 public:
  std::vector<Point> vertices;

  /// Puts the faces and cells that follow in the groups of these names, and in no others.
  void enter_groups(std::span<const std::string> names);

  /// Three or more indices into `vertices`, as it is by the time of `finish`.
  void add_face(std::span<const int> corners);
  /// Takes the corners from the start of `nodes`, and leaves a curved element's other nodes.
  void add_cell(Shape shape, std::span<const int> nodes);

  /// Where there are no faces, the outer faces of the solid cells stand in.
  Mesh finish(double scale) &&;

 private:
  struct Polygon {
    std::size_t first_triangle;  ///< They are a fan until `finish` knows where the corners are.
    std::size_t corners;
  };
  struct Solid {
    Shape shape;
    int membership;
    std::array<int, 8> corners;
  };

  void add_outer_faces();

  std::vector<Triangle> triangles_;
  std::vector<Polygon> polygons_;
  std::vector<Solid> solids_;
  std::vector<Group> groups_;
  std::map<std::string, int> group_by_name_;
  std::vector<std::vector<int>> memberships_ = {{}};  ///< Sets of groups. New faces join the last.
};

/// Turns a fan of triangles into a division of the same polygon that stays inside it.
void divide_polygon(std::span<Triangle> fan, std::span<const Point> vertices);

}  // namespace farfield::io
