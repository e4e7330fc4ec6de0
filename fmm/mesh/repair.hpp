// The steps that make a `Mesh` of any triangles, in the order in which its constructor takes them. None takes
// more than `n log n` time on a surface, and no threshold has a unit.
#pragma once

#include <string>
#include <vector>

#include "fmm/mesh/geometry.hpp"

namespace farfield::meshing {

/// A mesh under repair. Side `3 t + c` runs from corner `c` of triangle `t` to the next corner.
struct Draft {
  std::vector<Point> vertices;
  std::vector<Triangle> triangles;
  std::vector<int> origins;  ///< For each triangle, its index among those given. Never descends.
  std::vector<std::array<int, 2>> copies;  ///< The origins of a dropped duplicate and of the triangle kept.
  std::vector<Triangle> flat;              ///< Dropped, with three distinct corners on a line.
  MeshRepairs repairs;

  [[nodiscard]] int size() const { return static_cast<int>(triangles.size()); }
  [[nodiscard]] Corners corners(const Triangle& t) const {
    return {vertices[t[0]], vertices[t[1]], vertices[t[2]]};
  }
  [[nodiscard]] int start(int side) const { return triangles[side / 3][side % 3]; }
  [[nodiscard]] int end(int side) const { return triangles[side / 3][(side + 1) % 3]; }
  [[nodiscard]] int apex(int side) const { return triangles[side / 3][(side + 2) % 3]; }
  [[nodiscard]] Point midpoint(int side) const { return 0.5 * (vertices[start(side)] + vertices[end(side)]); }
};

/// Which sides lie on one edge.
struct Edges {
  /// For each side, the next on its edge, in a ring that ascends but for one step. Alone, it is its own next.
  std::vector<int> next;
  std::vector<int> boundary;   ///< The sides that are alone.
  std::vector<int> junctions;  ///< The first side of each edge that has three or more.
};

struct Pieces {
  std::vector<Piece> list;
  std::vector<int> of_triangle;
  std::vector<char> flipped;  ///< For each triangle, whether it has to be turned over.
  int open_junction = -1;     ///< A side at which an open sheet ends on other sheets.
};

void merge_equal_vertices(Draft& draft);
void drop_degenerate_triangles(Draft& draft);
void drop_duplicate_triangles(Draft& draft);

Edges find_edges(const Draft& draft);

/// Joins boundary edges that differ by rounding alone. Returns whether there were any.
bool stitch_seams(Draft& draft, const Edges& edges);
/// Splits the triangle across each slit that a flat triangle left. Returns whether there were any.
bool close_slits(Draft& draft, const Edges& edges);

void drop_unused_vertices(Draft& draft);

/// Winds each closed piece outwards, and each open sheet as most of its area is wound.
Pieces find_pieces(const Draft& draft, const Edges& edges);
/// Finds what encloses each piece, and turns the cavities over.
void nest_pieces(const Draft& draft, Pieces& pieces);

MeshReport measure(const Draft& draft, const Edges& edges, const Pieces& pieces);
std::string describe_opening(const Draft& draft, const Edges& edges, const Pieces& pieces);

/// Six significant digits, in any locale.
std::string text_of(double number);

}  // namespace farfield::meshing
