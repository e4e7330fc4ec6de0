// A surface of flat triangles, checked and repaired when it is made. docs/meshes.md has the rules.
//
// In a `Mesh`, every triangle has an area and occurs once, and every vertex is used and distinct. Both keep
// the order in which they were given. Normals point out of the body, and so into a cavity.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "farfield/arrays.hpp"
#include "farfield/export.hpp"

namespace farfield {

using Point = std::array<double, 3>;
/// Indices of vertices, anticlockwise as seen from where the normal points.
using Triangle = std::array<int, 3>;

/// Groups may overlap, and need not cover the mesh.
struct Group {
  std::string name;
  std::vector<int> triangles;  ///< Ascending, in a `Mesh`.
};

/// A closed surface, or open sheets that hang together by their edges. Pieces are numbered in the order of
/// their first triangles.
struct Piece {
  bool closed = false;
  bool cavity = false;  ///< Closed, and inside an odd number of closed pieces.
  int enclosing = -1;   ///< The innermost closed piece around it, or -1.
  int assembly = 0;     ///< The first of the pieces that it is joined to through shared vertices, or itself.
  bool orientable = true;  ///< A Moebius strip is not, and keeps the winding that it was given.
  std::size_t triangles = 0;
  double area = 0;
  double volume = 0;  ///< What it encloses, whatever lies inside; 0 if it is open.
  Point lower = {};
  Point upper = {};
};

/// What had to change in the vertices and triangles given.
struct MeshRepairs {
  std::size_t merged_vertices = 0;
  std::size_t unused_vertices = 0;
  std::size_t degenerate_triangles = 0;  ///< Dropped for having no area.
  std::size_t duplicate_triangles = 0;
  std::size_t split_triangles = 0;  ///< Cut in two, to close the slit that a dropped triangle left.
  std::size_t flipped_triangles = 0;

  /// Calls `visit(name, value)` for each member.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit("merged_vertices", merged_vertices);
    visit("unused_vertices", unused_vertices);
    visit("degenerate_triangles", degenerate_triangles);
    visit("duplicate_triangles", duplicate_triangles);
    visit("split_triangles", split_triangles);
    visit("flipped_triangles", flipped_triangles);
  }
};

struct MeshReport {
  bool closed = false;  ///< Every piece is.
  bool orientable = true;
  std::size_t components = 0;  ///< Pieces.
  std::size_t cavities = 0;
  std::size_t boundary_edges = 0;  ///< With one triangle.
  std::size_t junction_edges = 0;  ///< With three or more.
  MeshRepairs repairs;

  Point lower = {};
  Point upper = {};
  double area = 0;
  double volume = 0;  ///< Of the closed pieces, less their cavities.
  double shortest_edge = 0;
  double median_edge = 0;
  double longest_edge = 0;
  double smallest_angle = 0;  ///< In degrees.
  /// A triangle's quality is `4 sqrt(3) area / (sum of its squared edges)`: 1 if equilateral, 0 if flat.
  double worst_quality = 0;
  double median_quality = 0;
  std::size_t slivers = 0;  ///< Triangles of quality below 0.1.

  /// Calls `visit(name, value)` for each member but `repairs`.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit("closed", closed);
    visit("orientable", orientable);
    visit("components", components);
    visit("cavities", cavities);
    visit("boundary_edges", boundary_edges);
    visit("junction_edges", junction_edges);
    visit("lower", lower);
    visit("upper", upper);
    visit("area", area);
    visit("volume", volume);
    visit("shortest_edge", shortest_edge);
    visit("median_edge", median_edge);
    visit("longest_edge", longest_edge);
    visit("smallest_angle", smallest_angle);
    visit("worst_quality", worst_quality);
    visit("median_quality", median_quality);
    visit("slivers", slivers);
  }
};

/// Immutable. Copies share their arrays, which last as long as any of them.
class FARFIELD_API Mesh {
 public:
  /// Groups of one name are united. Throws `std::invalid_argument`, naming the first bad entry.
  Mesh(std::vector<Point> vertices, std::vector<Triangle> triangles, std::vector<Group> groups = {});

  /// The number of triangles, at least 1.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const std::vector<Point>& vertices() const;
  [[nodiscard]] const std::vector<Triangle>& triangles() const;
  [[nodiscard]] const std::vector<Point>& centroids() const;
  [[nodiscard]] const std::vector<Point>& normals() const;
  [[nodiscard]] const std::vector<double>& areas() const;
  /// For each triangle, its index among those given, before the repair.
  [[nodiscard]] const std::vector<int>& origins() const;

  [[nodiscard]] const std::vector<Group>& groups() const;
  [[nodiscard]] const std::vector<Piece>& pieces() const;
  /// For each triangle, its index into `pieces()`.
  [[nodiscard]] const std::vector<int>& piece_of() const;
  [[nodiscard]] const MeshReport& report() const;

  /// Why the mesh is not closed, and where; empty if it is.
  [[nodiscard]] const std::string& opening() const;
  /// Throws `std::invalid_argument`: "<what_needs_it> needs a closed surface, but <opening>".
  void require_closed(std::string_view what_needs_it) const;

  [[nodiscard]] Mesh moved(const Point& offset) const;
  /// About the origin, by one positive factor or by one for each axis.
  [[nodiscard]] Mesh scaled(double factor) const;
  [[nodiscard]] Mesh stretched(const Point& factors) const;
  /// About an axis through the origin, by the right-hand rule.
  [[nodiscard]] Mesh rotated(const Point& axis, double radians) const;
  /// With these groups in place of its own.
  [[nodiscard]] Mesh grouped(const std::vector<Group>& groups) const;
  /// With one group of all its triangles, in place of its groups.
  [[nodiscard]] Mesh named(std::string name) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The meshes as one, in their order, repaired anew. Groups of one name are united.
[[nodiscard]] FARFIELD_API Mesh join(std::span<const Mesh> meshes);

/// Each shape has about `elements` triangles. A `grading` of 1 spaces them evenly; with `g` above 1, the
/// `i`-th line from an edge lies at a distance that grows as `i^g`. 2 or 3 suits a conductor's edges.
namespace shapes {

/// A divided icosahedron with its vertices on the sphere: `20 n^2` triangles, the nearest such count.
[[nodiscard]] FARFIELD_API Mesh sphere(double radius = 1, std::size_t elements = 2000, Point centre = {});

/// With `faces` it has the groups "left" and "right" (along x), "front" and "back" (y), "bottom" and "top"
/// (z).
[[nodiscard]] FARFIELD_API Mesh box(Point size = {1, 1, 1}, std::size_t elements = 2000, Point centre = {},
                                    double grading = 1, bool faces = false);

/// An open rectangle whose normal is +z.
[[nodiscard]] FARFIELD_API Mesh plate(std::array<double, 2> size = {1, 1}, std::size_t elements = 2000,
                                      Point centre = {}, double grading = 1);

/// A hemispherical shell of this outer radius, which stands on the plane through its centre. It has the
/// groups "outer", "base" and "inner".
[[nodiscard]] FARFIELD_API Mesh dome(double radius = 1, double thickness = 0.1, std::size_t elements = 2000,
                                     Point centre = {});

}  // namespace shapes

/// Reads Gmsh, STL, OBJ, PLY, OFF, legacy VTK or MSMS, and multiplies the coordinates by `scale`. A file that
/// is missing or damaged throws `std::invalid_argument`, naming the file and the line.
[[nodiscard]] FARFIELD_API Mesh read_mesh(const std::filesystem::path& path, double scale = 1);

/// `components` numbers for each triangle, on the host. Complex ones are written as three arrays, whose
/// names end in `_re`, `_im` and `_abs`.
struct CellData {
  std::string name;
  Numbers values;
  int components = 1;
};

/// Throws `std::invalid_argument` unless `path` ends in .vtu and can be written. Leaves nothing behind, so it
/// can come before a long computation.
FARFIELD_API void check_vtu_path(const std::filesystem::path& path);

/// Writes the mesh, its groups and the data for ParaView. The file appears whole or not at all.
FARFIELD_API void write_vtu(const std::filesystem::path& path, const Mesh& mesh,
                            std::span<const CellData> data = {});

/// The same for points, `x0, y0, z0, x1, ...`, with data for each.
FARFIELD_API void write_point_vtu(const std::filesystem::path& path, std::span<const double> positions,
                                  std::span<const CellData> data = {});

}  // namespace farfield
