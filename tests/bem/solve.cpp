// Boundary value problems, against closed forms and against dense solutions on the same mesh.
#include <numbers>

#include "tests/bem/support.hpp"

namespace farfield::testing {
namespace {

using bem::Dirichlet;
using bem::Neumann;
using bem::Side;

bem::Options loose() { return {.tolerance = 1e-3, .device = one_device()}; }

bem::Solution scattered(double k, const Mesh& mesh, const bem::Robin& condition,
                        const bem::Options& options = loose()) {
  return bem::solve(Helmholtz{k}, mesh, {{"*", condition}}, Side::exterior, bem::PlaneWave{{0, 0, 2}},
                    options);
}

TEST_CASE("rigid and soft spheres converge to their series, and a rigid one in as many iterations") {
  const double k = emulated ? 2 : 5;
  const Mesh coarse = shapes::sphere(1, sized(2000, 80));
  const Mesh fine = shapes::sphere(1, sized(8000, 180));
  const double bound = emulated ? 0.1 : 0.01;
  const bem::Solution first = scattered(k, coarse, Neumann(0));
  const bem::Solution second = scattered(k, fine, Neumann(0));
  const double error = relative_error(first.value(), sphere_series(k, true, coarse.centroids()));
  CHECK(error < bound);
  CHECK(relative_error(second.value(), sphere_series(k, true, fine.centroids())) <
        error / (emulated ? 1.7 : 3));
  CHECK(second.iterations() <= first.iterations() + 2);
  CHECK(relative_error(scattered(k, coarse, Dirichlet(0)).flux(),
                       sphere_series(k, false, coarse.centroids())) < 1.2 * bound);
  const std::vector<Point> directions = bench::make_points("sphere", 11);
  const Vector far_field = rigid_sphere_far_field(k, directions);
  CHECK(relative_error(second.far_field(directions), far_field) <
        relative_error(first.far_field(directions), far_field) / (emulated ? 1.7 : 3));
  CHECK(relative_error(second.far_field(directions), far_field) < bound);
}

TEST_CASE("a rigid sphere's error has no spike where its mesh resonates, unless the coupling is off" *
          doctest::skip(emulated)) {
  const Mesh mesh = shapes::sphere(1, 1280);
  for (const double resonance : {std::numbers::pi, 4.4934}) {
    std::vector<double> errors[2];
    for (int step = 0; step <= 6; ++step) {
      const double k = resonance * (1 + 0.005 * step / 6);
      for (const bool coupled : {true, false}) {
        const Vector value =
            scattered(k, mesh, Neumann(0), {.tolerance = 1e-2, .burton_miller = coupled}).value();
        errors[coupled ? 0 : 1].push_back(relative_error(value, sphere_series(k, true, mesh.centroids())));
      }
    }
    CHECK(std::ranges::max(errors[0]) < 0.015);
    CHECK(std::ranges::max(errors[0]) < 1.5 * std::ranges::min(errors[0]));
    CHECK(std::ranges::max(errors[1]) > 0.1);
  }
}

TEST_CASE("flow round a sphere has its closed form, in nanometres, in kilometres and far from the origin") {
  const double bound = emulated ? 0.1 : 0.01;
  int iterations = 0;
  for (const auto& [radius, offset] : {std::pair{1.0, 0.0}, {1e-9, 0}, {1e3, 0}, {1, 1e6}}) {
    CAPTURE(radius);
    const Mesh mesh = shapes::sphere(radius, sized(2000, 180), {offset, 0, 0});
    const bem::Solution flow = bem::solve(Laplace{}, mesh, {{"*", Neumann(0)}}, Side::exterior,
                                          bem::UniformField{{0, 0, 1}}, loose());
    CHECK_FALSE(flow.is_complex());
    CHECK(relative_error(flow.value(), at_each(mesh.centroids(), [](const Point& x) { return 1.5 * x[2]; })) <
          bound / 3);
    const std::vector<Point> points{{offset, 0, 2 * radius}, {offset, 0, 0.5 * radius}, mesh.centroids()[5]};
    const Vector field = flow.at(points);
    CHECK(std::abs(field[0] / radius - 2.125) < bound / 3);
    CHECK(std::isnan(field[1].real()));
    CHECK(std::abs(field[2] - flow.value()[5]) < 2e-3 * radius);
    CHECK(std::abs(flow.at(points, bem::Quantity::gradient)[2] - 0.875) < bound / 3);
    Vector velocity;
    for (const Point& n : mesh.normals())
      velocity.insert(velocity.end(), {-1.5 * n[2] * n[0], -1.5 * n[2] * n[1], 1.5 - 1.5 * n[2] * n[2]});
    CHECK(relative_error(flow.surface_gradient(), velocity) < bound);
    if (iterations > 0) CHECK(std::abs(flow.iterations() - iterations) <= 1);
    iterations = flow.iterations();
  }
}

TEST_CASE("mixed conditions are solved to the tolerance of a dense solution, on each side and device") {
  const Mesh mesh = in_halves(shapes::box({1, 1, 1.2}, sized(400, 50), {}, 2));
  const std::size_t size = mesh.size();
  const auto given = [](std::span<const Point> points) {
    return at_each(points, [](const Point& x) { return 1 + x[0]; });
  };
  for (const auto& [k, side] : {std::pair{Complex(0), Side::interior},
                                {Complex(0, 2), Side::exterior},
                                {Complex(2, 0.1), Side::interior}}) {
    CAPTURE(k);
    // The unknowns are the flux above, where the value is given, and the value below, where `2 i u + q = 3`.
    const double sign = side == Side::exterior ? 1 : -1;
    const Complex a = side == Side::interior && k == 0.0 ? Complex(2) : Complex(0, 2);
    const Vector values = given(mesh.centroids());
    std::vector<Vector> matrix(size, Vector(size));
    Vector right(size);
    for (int row = 0; row < std::ssize(right); ++row) {
      const auto rows = brute_force_rows(mesh, k, mesh.centroids()[row], {}, row);
      for (int column = 0; column < std::ssize(right); ++column) {
        const Complex of_value = (row == column ? 0.5 : 0) - sign * rows[dipole][column];
        const Complex of_flux = sign * rows[single][column];
        const bool upper = mesh.centroids()[column][2] > 0;
        matrix[row][column] = upper ? of_flux : of_value - a * of_flux;
        right[row] -= upper ? of_value * values[column] : 3.0 * of_flux;
      }
    }
    Vector value = dense_solution(matrix, right);
    Vector flux = value;
    for (std::size_t triangle = 0; triangle < size; ++triangle) {
      if (mesh.centroids()[triangle][2] > 0) {
        value[triangle] = values[triangle];
      } else {
        flux[triangle] = 3.0 - a * value[triangle];
      }
    }
    on_each_device([&](const std::string& device) {
      for (const double tolerance : emulated ? std::vector{1e-3} : std::vector{1e-2, 1e-7}) {
        const bem::Solution solution =
            bem::solve(kernel_with(k), mesh, {{"upper", Dirichlet(given)}, {"*", bem::Robin{a, 1, 3}}}, side,
                       {}, {.tolerance = tolerance, .device = device});
        CHECK(relative_error(solution.value(), value) <= tolerance);
        CHECK(relative_error(solution.flux(), flux) <= tolerance);
      }
    });
  }
}

TEST_CASE(
    "an interior Neumann problem has zero mean in each body, and a hollow body's inner surface is a cavity") {
  const std::size_t count = sized(1280, 80);
  const double bound = emulated ? 0.15 : 0.01;
  const Mesh hollow = both(shapes::sphere(2, count).named("outer"), shapes::sphere(1, count).named("inner"));
  const Mesh bodies = both(hollow, shapes::box({1, 1, 1}, count, {0, 0, 5}));
  const Vector flux = at_each(bodies.normals(), [](const Point& normal) { return normal[2]; });
  const bem::Solution floating =
      bem::solve(Laplace{}, bodies, {{"*", Neumann(flux)}}, Side::interior, {}, loose());
  CHECK(relative_error(floating.value(), at_each(bodies.centroids(), [](const Point& x) {
                         return x[2] > 3 ? x[2] - 5 : x[2];
                       })) < bound);

  const bem::Solution shell = bem::solve(
      Laplace{}, hollow, {{"inner", Dirichlet(1)}, {"outer", Dirichlet(0)}}, Side::interior, {}, loose());
  const Vector field = shell.at(std::vector<Point>{{0, 1.5, 0}, {0.5, 0, 0}, {3, 0, 0}});
  CHECK(std::abs(field[0] - 1.0 / 3) < bound);
  CHECK(std::isnan(field[1].real()));
  CHECK(std::isnan(field[2].real()));
}

TEST_CASE("a large constant in the field costs the fluxes, velocities and scattered waves no digits") {
  const Mesh bar = shapes::box({4, 1, 1}, sized(600, 50), {}, 1, true);
  const auto heated = [&](double level) {
    return bem::solve(
        Laplace{}, bar,
        {{"left", Dirichlet(level)}, {"right", bem::Robin{0.5, 1, 0.5 * level + 1}}, {"*", Neumann(0)}},
        Side::interior, {}, loose());
  };
  const std::vector<Point> inside{{0.3, 0.1, 0}};
  CHECK(relative_error(heated(101325).flux(), heated(0).flux()) < 1e-3);
  CHECK(std::abs(heated(101325).at(inside)[0] - 101325.0 - heated(0).at(inside)[0]) < 1e-3);

  const auto speeds = [&](double offset) {
    return bem::solve(Laplace{}, bar.moved({offset, 0, 0}), {{"*", Neumann(0)}}, Side::exterior,
                      bem::UniformField{{1, 0, 0}}, loose())
        .surface_gradient();
  };
  CHECK(relative_error(speeds(1e5), speeds(0)) < 1e-3);

  // Rayleigh's back-scattering by a small rigid sphere is -5/6 k^2.
  const Complex echo = scattered(1e-4, shapes::sphere(1, sized(1280, 80)), Neumann(0))
                           .far_field(std::vector<Point>{{0, 0, -1}})[0];
  CHECK(std::abs(echo / 1e-8 + 5.0 / 6) < (emulated ? 0.15 : 0.01));
}

TEST_CASE("a thin body meets the tolerance, and a sealed cavity stays silent" * doctest::skip(emulated)) {
  const Mesh foil = shapes::box({1, 1, 1e-3}, 600);
  const Vector flux = at_each(foil.normals(), [](const Point& normal) { return normal[2] > 0.5 ? 1 : 0; });
  std::vector<Vector> matrix;
  Vector right;
  for (int row = 0; row < std::ssize(flux); ++row) {
    const auto rows = brute_force_rows(foil, 0, foil.centroids()[row], {}, row);
    matrix.push_back(rows[dipole]);
    matrix.back()[row] -= 0.5;
    right.push_back(row_times(rows[single], flux));
  }
  CHECK(relative_error(bem::solve(Laplace{}, foil, {{"*", Neumann(flux)}}).value(),
                       dense_solution(matrix, right)) <= 1e-4);

  const bem::Solution outside =
      scattered(2.1, both(shapes::sphere(1, 320), shapes::sphere(2, 320)), Neumann(0));
  CHECK(outside.value()[0] == 0.0);
  const Vector field = outside.at(std::vector<Point>{{0.5, 0, 0}, {1.9, 1.9, 0}});
  CHECK(field[0] == 0.0);
  CHECK(std::abs(field[1]) > 0.3);
}

TEST_CASE("several incident fields share a set-up, and point sources are reciprocal") {
  const Mesh mesh = shapes::box({1, 0.6, 0.4}, sized(1000, 60));
  const std::vector<Point> places{{1, 0.3, 0.2}, {-0.7, 0.1, -0.6}};
  std::vector<bem::Incident> incidents{bem::PointSource{places[0]}, bem::PointSource{places[1]}};
  incidents.resize(sized(10, 3), bem::PlaneWave{{0, 0, 1}});
  const double k = emulated ? 3 : 7;
  const auto solutions =
      bem::solve_each(Helmholtz{k}, mesh, {{"*", Neumann(0)}}, Side::exterior, incidents, loose());
  REQUIRE(solutions.size() == incidents.size());
  CHECK(std::abs(solutions[0].at(places)[1] / solutions[1].at(places)[0] - 1.0) < (emulated ? 0.1 : 0.03));
  CHECK(relative_error(solutions.back().value(), scattered(k, mesh, Neumann(0)).value()) < 2e-3);
}

TEST_CASE("an open sheet takes a Dirichlet condition, and has the flux of both its faces") {
  const Mesh plate = shapes::plate({1, 1}, sized(1000, 100), {}, 2.5);
  const bem::Solution charged =
      bem::solve(Laplace{}, plate, {{"*", Dirichlet(1)}}, Side::exterior, {}, loose());
  const Complex charge =
      -row_times({plate.areas().begin(), plate.areas().end()}, charged.flux()) / (4 * std::numbers::pi);
  CHECK(std::abs(charge / 0.3667874 - 1.0) < (emulated ? 0.03 : 0.003));
  CHECK(std::abs(charged.far_field(std::vector<Point>{{1, 2, 3}})[0] / charge - 1.0) < 1e-9);
  CHECK(std::abs(charged.at({plate.centroids().data(), 1})[0] - 1.0) < 2e-3);
}

}  // namespace
}  // namespace farfield::testing
