// A hemispherical shell: its outline, turned about the axis, ring by ring.
#include <numbers>

#include "fmm/mesh/arguments.hpp"

namespace farfield {
namespace meshing {
namespace {

class Lathe {
 public:
  Lathe(double edge, const Point& centre) : edge_(edge), centre_(centre) {}

  /// Joins a ring to the one before it, within the latest group. One of radius 0 is a point.
  void add_ring(double radius, double height) {
    const int count =
        radius == 0 ? 1 : std::max(6, static_cast<int>(std::lround(2 * std::numbers::pi * radius / edge_)));
    const Ring ring{static_cast<int>(vertices.size()), count};
    for (int step = 0; step < count; ++step) {
      const double angle = 2 * std::numbers::pi * step / count;
      vertices.push_back(centre_ + Point{radius * std::cos(angle), radius * std::sin(angle), height});
    }
    if (last_.count > 0) stitch(last_, ring);
    last_ = ring;
  }

  std::vector<Point> vertices;
  std::vector<Triangle> triangles;
  std::vector<Group> groups;

 private:
  struct Ring {
    int first = 0;
    int count = 0;

    [[nodiscard]] int vertex(int step) const { return first + step % count; }
    [[nodiscard]] int sides() const { return count > 1 ? count : 0; }
    [[nodiscard]] double middle_of(int side) const { return side < sides() ? (side + 0.5) / count : 2; }
  };

  void stitch(const Ring& before, const Ring& after) {
    for (int i = 0, j = 0; i < before.sides() || j < after.sides();) {
      const bool on_before = before.middle_of(i) < after.middle_of(j);
      groups.back().triangles.push_back(static_cast<int>(triangles.size()));
      triangles.push_back(
          {before.vertex(i), after.vertex(j), on_before ? before.vertex(i + 1) : after.vertex(j + 1)});
      ++(on_before ? i : j);
    }
  }

  double edge_;
  Point centre_;
  Ring last_;
};

}  // namespace
}  // namespace meshing

Mesh shapes::dome(double radius, double thickness, std::size_t elements, Point centre) {
  meshing::check_positive("radius", {&radius, 1});
  meshing::check_positive("thickness", {&thickness, 1});
  meshing::check_finite("centre", centre);
  meshing::check_elements(elements);
  if (thickness >= radius)
    throw std::invalid_argument("a dome's thickness must be less than its outer radius");
  const double share = 1 - thickness / radius;
  const double edge =
      radius * std::sqrt(2 * std::numbers::pi * (3 + share * share) / static_cast<double>(elements));
  meshing::Lathe lathe(edge, centre);
  const auto add_arc = [&](const char* name, double own, bool downward) {
    lathe.groups.push_back({name, {}});
    const int steps = std::max(2, static_cast<int>(std::lround(std::numbers::pi / 2 * own / edge)));
    for (int step = downward ? 0 : 1; step <= steps; ++step) {
      const int down = downward ? step : steps - step;
      lathe.add_ring(own * std::sin(std::numbers::pi / 2 * down / steps),
                     own * std::sin(std::numbers::pi / 2 * (steps - down) / steps));
    }
  };
  add_arc("outer", radius, true);
  lathe.groups.push_back({"base", {}});
  const int steps = std::max(2, static_cast<int>(std::lround(thickness / edge)));
  for (int step = 1; step <= steps; ++step) lathe.add_ring(radius - thickness * step / steps, 0);
  add_arc("inner", radius - thickness, false);
  return {std::move(lathe.vertices), std::move(lathe.triangles), std::move(lathe.groups)};
}

}  // namespace farfield
