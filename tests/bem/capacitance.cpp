// Capacitances, against closed forms and published values.
#include <numbers>

#include "tests/bem/support.hpp"

namespace farfield::testing {
namespace {

constexpr double epsilon = 8.8541878188e-12;
constexpr double of_unit_sphere = 4 * std::numbers::pi * epsilon;

bem::Capacitance capacitance_of(const Mesh& mesh, const std::vector<std::string>& conductors = {},
                                const bem::Dielectrics& dielectrics = {}) {
  return bem::capacitance(mesh, conductors, dielectrics,
                          {.tolerance = emulated ? 1e-2 : 1e-4, .device = one_device()});
}

TEST_CASE("a cube and a plate have their published capacitances, at any scale") {
  const double bound = emulated ? 3e-2 : 3e-4;
  for (const double size : {1e-9, 1e3}) {
    const Mesh cube = shapes::box({size, size, size}, sized(5000, 100), {}, 2.5);
    CHECK(std::fabs(capacitance_of(cube).matrix.at(0) / size / of_unit_sphere / 0.66067815 - 1) < bound);
  }
  CHECK(std::fabs(capacitance_of(shapes::plate({1, 1}, sized(8000, 100), {}, 3)).matrix.at(0) /
                      of_unit_sphere / 0.3667874 -
                  1) < bound);
}

TEST_CASE("each connected piece is a conductor, and concentric spheres have their matrix") {
  const std::size_t count = sized(2000, 180);
  const bem::Capacitance result = capacitance_of(both(shapes::sphere(1, count), shapes::sphere(2, count)));
  CHECK(result.names == std::vector<std::string>{"piece 1", "piece 2"});
  const Vector right{2 * of_unit_sphere, -2 * of_unit_sphere, -2 * of_unit_sphere, 4 * of_unit_sphere};
  CHECK(relative_error({result.matrix.begin(), result.matrix.end()}, right) < (emulated ? 3e-2 : 3e-3));
}

TEST_CASE("a coated sphere has its closed form, whatever the contrast") {
  const std::size_t count = sized(2000, 180);
  const Mesh mesh = both(shapes::sphere(1, count).named("core"), shapes::sphere(2, count).named("coat"));
  for (const auto [inside, outside] : {bem::Permittivities{4, 1}, {2, 80}, {emulated ? 20.0 : 1e4, 1}}) {
    CAPTURE(inside);
    const bem::Capacitance result = capacitance_of(mesh, {}, {{"coat", {inside, outside}}});
    CHECK(result.names == std::vector<std::string>{"core"});
    const double right = of_unit_sphere / (0.5 / inside + 0.5 / outside);
    CHECK(std::fabs(result.matrix.at(0) / right - 1) < (emulated ? 3e-2 : 3e-3));
    CHECK(std::fabs(result.potential.back() * 2 * outside * of_unit_sphere / right - 1) <
          (emulated ? 3e-2 : 3e-3));
  }
}

TEST_CASE(
    "plates a thousandth of their width apart, with triangles 100 times the gap, have the parallel-plate "
    "value") {
  const Mesh mesh = both(shapes::plate({1, 1}, 200).named("lower"),
                         shapes::plate({1, 1}, 200, {0, 0, 1e-3}).named("upper"));
  const double ratio = -capacitance_of(mesh).matrix.at(1) / (1000 * epsilon);
  CHECK(ratio > 0.99);
  CHECK(ratio < 1.01);
}

TEST_CASE("a dielectric of very high permittivity is a floating conductor" * doctest::skip(emulated)) {
  const Mesh mesh = both(shapes::sphere(1, 320).named("a"), shapes::sphere(1, 320, {3, 0, 0}).named("b"));
  const std::vector<double> c = capacitance_of(mesh).matrix;
  CHECK(capacitance_of(mesh, {}, {{"b", {1e6, 1}}}).matrix.at(0) / (c[0] - c[1] * c[2] / c[3]) ==
        doctest::Approx(1).epsilon(1e-3));
}

TEST_CASE("a dielectric may end on conductors, which then name their own media") {
  // Between close plates, it multiplies the parallel-plate value and leaves the fringe nearly alone.
  const Mesh box = shapes::box({1, 1, 0.02}, sized(3000, 150));
  std::vector<Group> groups{{"top", {}}, {"bottom", {}}, {"wall", {}}};
  for (int triangle = 0; triangle < std::ssize(box.normals()); ++triangle)
    groups[box.normals()[triangle][2] > 0.5    ? 0
           : box.normals()[triangle][2] < -0.5 ? 1
                                               : 2]
        .triangles.push_back(triangle);
  const Mesh mesh(box.vertices(), box.triangles(), groups);
  const auto mutual = [&](double filling) {
    return -capacitance_of(mesh, {"top", "bottom"},
                           {{"top", {filling, 1}}, {"bottom", {filling, 1}}, {"wall", {filling, 1}}})
                .matrix.at(1);
  };
  CHECK(std::fabs((mutual(5) - mutual(1)) / (4 * 50 * epsilon) - 1) < 0.02);
  CHECK_THROWS_WITH(capacitance_of(mesh, {}, {{"wall", {5, 1}}}), doctest::Contains("do not enclose"));
}

}  // namespace
}  // namespace farfield::testing
