// The sphere, the box and the plate. Each is made face by face, and needs no repair.
#include <map>
#include <numbers>

#include "fmm/mesh/arguments.hpp"

namespace farfield {
namespace meshing {
namespace {

// Beyond this, the cells along an edge are lost in rounding.
constexpr double steepest_grading = 5;

class ShapeBuilder {
 public:
  ShapeBuilder(std::size_t elements, const Point& centre) : centre_(centre) {
    check_finite("centre", centre);
    check_elements(elements);
  }

  /// A vertex on the rim of a face is made once, for all the faces that give the same point.
  int vertex(const Point& point, bool on_rim) {
    const auto fresh = static_cast<int>(vertices_.size());
    const int index = on_rim ? rim_.emplace(point, fresh).first->second : fresh;
    if (index == fresh) vertices_.push_back(centre_ + point);
    return index;
  }

  void start_group(const char* name) { groups_.push_back({name, {}}); }

  void triangle(int a, int b, int c) {
    if (!groups_.empty()) groups_.back().triangles.push_back(static_cast<int>(triangles_.size()));
    triangles_.push_back({a, b, c});
  }

  Mesh finish() { return {std::move(vertices_), std::move(triangles_), std::move(groups_)}; }

 private:
  Point centre_;
  std::map<Point, int> rim_;
  std::vector<Point> vertices_;
  std::vector<Triangle> triangles_;
  std::vector<Group> groups_;
};

/// The faces of the icosahedron whose edges have length 2, wound outwards.
std::vector<Corners> icosahedron() {
  std::vector<Point> corners;
  for (const double a : {-1.0, 1.0}) {
    for (const double b : {-std::numbers::phi, std::numbers::phi}) {
      corners.insert(corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
    }
  }
  const auto adjacent = [&](int i, int j) { return i != j && length(corners[i] - corners[j]) < 2.5; };
  std::vector<Corners> faces;
  for (int i = 0; i < 12; ++i) {
    for (int j = i + 1; j < 12; ++j) {
      for (int k = i + 1; k < 12; ++k) {
        const Corners face = {corners[i], corners[j], corners[k]};
        if (adjacent(i, j) && adjacent(j, k) && adjacent(k, i) && dot(area_vector(face), face[0]) > 0) {
          faces.push_back(face);
        }
      }
    }
  }
  return faces;
}

void add_spherical_face(ShapeBuilder& shape, Corners face, int cuts, double radius) {
  // With the corners in one order for all faces, a point on an edge gets the same bits from both.
  const Corners wound = face;
  std::sort(face.begin(), face.end());
  const bool reversed = dot(area_vector(face), area_vector(wound)) < 0;
  const auto add = [&](int a, int b, int c) { shape.triangle(a, reversed ? c : b, reversed ? b : c); };
  std::vector<int> above, row;
  for (int i = 0; i <= cuts; ++i, above.swap(row)) {
    row.clear();
    for (int j = 0; j <= i; ++j) {
      Point flat = {};
      for (const auto& [weight, corner] : {std::pair{cuts - i, 0}, {i - j, 1}, {j, 2}}) {
        flat = flat + weight * face[corner];
      }
      row.push_back(shape.vertex(radius * unit(flat), j == 0 || j == i || i == cuts));
    }
    for (int j = 0; j < i; ++j) {
      if (j > 0) add(above[j - 1], row[j], above[j]);
      add(above[j], row[j], row[j + 1]);
    }
  }
}

using Ticks = std::vector<double>;

Ticks graded_ticks(double size, int cells, double grading) {
  Ticks ticks(cells + 1);
  for (int i = 0; 2 * i < cells; ++i) {
    ticks[cells - i] = size / 2 * (1 - std::pow(2.0 * i / cells, grading));
    ticks[i] = -ticks[cells - i];
  }
  return ticks;
}

/// The lines along each axis, for near-square cells. `count` gives the triangles for the cells along the
/// axes.
template <std::size_t axes, class Count>
std::array<Ticks, 3> grid_for(const std::array<double, axes>& size, std::size_t elements, double grading,
                              const Count& count) {
  check_positive("size", size);
  if (std::isnan(grading) || grading < 1 || grading > steepest_grading) {
    throw std::invalid_argument("grading must be from 1 to 5, not " + text_of(grading));
  }
  const auto cells_for = [&](double along_longest) {
    Point cells = {};
    for (std::size_t axis = 0; axis < axes; ++axis) {
      cells[axis] = std::max(1.0, std::round(along_longest * (size[axis] / std::ranges::max(size))));
    }
    return cells;
  };
  const auto wanted = static_cast<double>(elements);
  double too_few = 0, enough = wanted;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (too_few + enough) / 2;
    (count(cells_for(middle)) < wanted ? too_few : enough) = middle;
  }
  // Where the last step adds a cell along several axes, they all take it, so that a cube stays symmetric.
  const Point fewer = cells_for(too_few), more = cells_for(enough);
  const Point cells = wanted - count(fewer) < count(more) - wanted ? fewer : more;
  std::array<Ticks, 3> ticks;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    ticks[axis] = graded_ticks(size[axis], static_cast<int>(cells[axis]), grading);
  }
  return ticks;
}

/// A rectangle at `height` along `axis`. Its normal is along that axis, and against it if `height` is
/// negative.
void add_rectangle(ShapeBuilder& shape, const std::array<Ticks, 3>& ticks, int axis, double height) {
  const int u = (axis + (height < 0 ? 2 : 1)) % 3, v = 3 - axis - u;
  const std::size_t columns = ticks[u].size() - 1, rows = ticks[v].size() - 1;
  std::vector<int> below, row;
  for (std::size_t j = 0; j <= rows; ++j, below.swap(row)) {
    row.clear();
    for (std::size_t i = 0; i <= columns; ++i) {
      Point point;
      point[axis] = height;
      point[u] = ticks[u][i];
      point[v] = ticks[v][j];
      row.push_back(shape.vertex(point, i == 0 || j == 0 || i == columns || j == rows));
    }
    for (std::size_t i = 0; j > 0 && i < columns; ++i) {
      // Diagonals point to the nearest corner, which gives the mesh the rectangle's own symmetry.
      const bool rises = (2 * i < columns) == (2 * (j - 1) < rows);
      shape.triangle(below[i], below[i + 1], rises ? row[i + 1] : row[i]);
      shape.triangle(rises ? below[i] : below[i + 1], row[i + 1], row[i]);
    }
  }
}

}  // namespace
}  // namespace meshing

Mesh shapes::sphere(double radius, std::size_t elements, Point centre) {
  using namespace meshing;
  check_positive("radius", std::array{radius});
  ShapeBuilder shape(elements, centre);
  std::size_t cuts = 1;
  while (10 * (cuts * cuts + (cuts + 1) * (cuts + 1)) < elements) ++cuts;
  for (const Corners& face : icosahedron()) add_spherical_face(shape, face, static_cast<int>(cuts), radius);
  return shape.finish();
}

Mesh shapes::box(Point size, std::size_t elements, Point centre, double grading, bool faces) {
  using namespace meshing;
  constexpr std::array names = {"left", "right", "front", "back", "bottom", "top"};
  ShapeBuilder shape(elements, centre);
  const auto count = [](const Point& n) { return 4 * (n[0] * n[1] + n[1] * n[2] + n[2] * n[0]); };
  const std::array<Ticks, 3> ticks = grid_for(size, elements, grading, count);
  for (int face = 0; face < 6; ++face) {
    if (faces) shape.start_group(names[face]);
    add_rectangle(shape, ticks, face / 2, face % 2 == 0 ? ticks[face / 2].front() : ticks[face / 2].back());
  }
  return shape.finish();
}

Mesh shapes::plate(std::array<double, 2> size, std::size_t elements, Point centre, double grading) {
  using namespace meshing;
  ShapeBuilder shape(elements, centre);
  add_rectangle(shape, grid_for(size, elements, grading, [](const Point& n) { return 2 * n[0] * n[1]; }), 2,
                0);
  return shape.finish();
}

}  // namespace farfield
