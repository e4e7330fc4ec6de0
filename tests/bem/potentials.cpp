// Layer potentials at points anywhere.
#include "tests/bem/support.hpp"

namespace farfield::testing {
namespace {

TEST_CASE("the double layer of 1 is -1/2 on a closed mesh, -1 inside and 0 outside, however near") {
  for (const Mesh& mesh :
       {octahedron(), shapes::box({1, 2, 3}, sized(1500, 60), {}, 2).rotated({1, 1, 2}, 0.7)}) {
    const std::vector ones(mesh.size(), 1.0);
    const bem::Options options{.tolerance = emulated ? 1e-3 : 1e-6, .device = one_device()};
    CHECK(relative_error(bem::double_layer(Laplace{}, mesh, options).apply<Complex>(ones),
                         Vector(mesh.size(), -0.5)) <= 2 * options.tolerance);
    std::vector<Point> points;
    Vector right;
    for (const double height : {0.0, 1e-10, -1e-10, 1e-5, -1e-3}) {
      for (std::size_t triangle = 0; triangle < mesh.size(); ++triangle) {
        points.push_back(mesh.centroids()[triangle]);
        for (int axis = 0; axis < 3; ++axis) points.back()[axis] += height * mesh.normals()[triangle][axis];
        right.emplace_back(height == 0 ? -0.5 : height < 0 ? -1 : 0);
      }
    }
    CHECK(
        relative_error(bem::double_layer_potential(Laplace{}, mesh, points, {}, options).apply<Complex>(ones),
                       right) <= 2 * options.tolerance);
  }
}

TEST_CASE(
    "potentials and gradients are right just above a triangle, its edge and its vertex, in its plane, and "
    "far away") {
  const Mesh mesh({{0, 0, 0}, {1, 0, 0}, {0.25, 0.75, 0}}, {{0, 1, 2}});
  const Point centroid = mesh.centroids()[0];
  for (const Complex k : {Complex(0), Complex(5, 0.001), Complex(0, 0.002)}) {
    for (const Point point : {Point{centroid[0], centroid[1], 1e-10},
                              {0.5, 0, 1e-10},
                              {0, 0, -1e-10},
                              {0.3, 0.2, 1e-4},
                              {0.5, 0, 1e-4},
                              {1.5, 0, 0},
                              {0.5, -1e-4, 0},
                              {3, 2, 1},
                              {300, 200, 400}}) {
      CAPTURE(k);
      CAPTURE(point[0]);
      CAPTURE(point[2]);
      const bem::Options options{.tolerance = 1e-6, .device = one_device()};
      const auto found = [&](auto potential, bem::Quantity quantity) {
        return potential(kernel_with(k), mesh, {&point, 1}, quantity, options)
            .template apply<Complex>(Vector{1});
      };
      Vector right[4];
      for (int axis = 0; axis < 3; ++axis) {
        Point direction{};
        direction[axis] = 1;
        const auto rows = brute_force_rows(mesh, k, point, direction);
        for (int layer = axis == 0 ? 0 : 2; layer < 4; ++layer)
          right[layer].push_back((layer == hypersingular ? -1.0 : 1.0) * rows[layer][0]);
      }
      CHECK(relative_error(found(bem::single_layer_potential, bem::Quantity::potential), right[single]) <=
            1e-6);
      CHECK(std::abs(found(bem::double_layer_potential, bem::Quantity::potential)[0] - right[dipole][0]) <=
            1e-6 * std::abs(right[dipole][0]) + 1e-14);
      CHECK(relative_error(found(bem::single_layer_potential, bem::Quantity::gradient), right[adjoint]) <=
            1e-6);
      // So near, brute force cannot take the double layer's gradient, which over the face is as it is a
      // little higher.
      const Vector gradient = found(bem::double_layer_potential, bem::Quantity::gradient);
      if (std::fabs(point[2]) != 1e-10) CHECK(relative_error(gradient, right[hypersingular]) <= 1e-6);
      CHECK(std::isfinite(norm_of(gradient)));
      if (point[0] == centroid[0])
        CHECK(std::abs(gradient[2] + brute_force_rows(mesh, k, centroid, {0, 0, 1}, 0)[hypersingular][0]) <=
              1e-6);
    }
  }
}

TEST_CASE("on edges and vertices, gradients are finite parts and a solution has its value") {
  const Mesh mesh =
      Mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.3, 0.3, 3}}, {{0, 1, 2}, {0, 1, 3}, {1, 2, 3}, {0, 2, 3}})
          .rotated({1, 2, 3}, 1);
  std::vector<Point> points = mesh.vertices();
  for (int other = 0; other < 3; ++other) {
    points.push_back(points[3]);
    for (int axis = 0; axis < 3; ++axis)
      points.back()[axis] = (points[3][axis] + 2 * points[other][axis]) / 3;
  }
  const auto gradient =
      bem::double_layer_potential(Laplace{}, mesh, points, bem::Quantity::gradient, {.device = one_device()});
  CHECK(norm_of(gradient.apply<Complex>(Vector(4, 1))) < 1e-3);
  const bem::Solution level = bem::solve(Laplace{}, mesh, {{"*", bem::Dirichlet(3)}}, bem::Side::interior);
  CHECK(relative_error(level.at(points), Vector(points.size(), 3)) < 1e-4);
}

TEST_CASE("under strong screening only the nearest triangles are integrated") {
  const Mesh mesh = shapes::sphere(1, sized(2000, 1280));
  const std::vector<Point> points = mesh.scaled(1.01).centroids();
  const bem::Operator potential =
      bem::single_layer_potential(Yukawa{200}, mesh, points, {}, {.device = "cpu"});
  CHECK(potential.stats().corrections < mesh.size() * points.size() / 4);
  const Vector density = complex_numbers(mesh.size(), 5);
  const Complex right = row_times(brute_force_rows(mesh, {0, 200}, points[7], {})[single], density);
  CHECK(std::abs(potential.apply<Complex>(density)[7] / right - 1.0) < 1e-4);
}

TEST_CASE("potentials hold the tolerance at points strewn near a mesh, and at distant ones") {
  const Mesh mesh = shapes::sphere(0.4, sized(2000, 80), {0.5, 0.5, 0.5});
  const Vector density = complex_numbers(mesh.size(), 4);
  for (const double shift : {0.0, 20.0}) {
    std::vector<Point> points = bench::make_points("cube", sized(20'000, 100));
    for (Point& point : points) point[1] += shift;
    Vector right[2];
    for (int index = 0; index < 40; ++index) {
      const auto rows = brute_force_rows(mesh, 6, points[index], {0, 1, 0});
      right[0].push_back(row_times(rows[single], density));
      right[1].push_back(-row_times(rows[hypersingular], density));
    }
    Vector values = bem::single_layer_potential(Helmholtz{6}, mesh, points, {}, {.tolerance = 1e-3})
                        .apply<Complex>(density);
    values.resize(40);
    CHECK(relative_error(values, right[0]) <= 1e-3);
    const Vector gradients =
        bem::double_layer_potential(Helmholtz{6}, mesh, points, bem::Quantity::gradient, {.tolerance = 1e-3})
            .apply<Complex>(density);
    for (int index = 0; index < 40; ++index) values[index] = gradients[3 * index + 1];
    CHECK(relative_error(values, right[1]) <= 1e-3);
  }
  CHECK(bem::single_layer_potential(Laplace{}, mesh, {}).apply<Complex>(density).empty());
}

}  // namespace
}  // namespace farfield::testing
