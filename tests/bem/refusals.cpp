// Bad jobs are refused by their cause, and a long one can be stopped.
#include "tests/bem/support.hpp"

namespace farfield::testing {
namespace {

template <class Call>
void check_refused(const char* words, const Call& call) {
  CHECK_THROWS_WITH_AS(static_cast<void>(call()), doctest::Contains(words), std::invalid_argument);
}

TEST_CASE("bad options, vectors and points are refused by name, and the operator still works") {
  const Mesh mesh = octahedron();
  for (const double tolerance : {0.0, 1e-9, 0.5, std::nan("")})
    check_refused("tolerance", [&] { return bem::single_layer(Laplace{}, mesh, {.tolerance = tolerance}); });
  check_refused("quadrature is 4", [&] { return bem::single_layer(Laplace{}, mesh, {.quadrature = 4}); });
  check_refused("scheme", [&] { return bem::single_layer(Laplace{}, mesh, {.scheme = "nystrom"}); });
  check_refused("imaginary part", [&] { return bem::single_layer(Helmholtz{{1, -1}}, mesh); });
  check_refused("points[1] is NaN", [&] {
    return bem::single_layer_potential(Laplace{}, mesh, std::vector<Point>{{}, {0, NAN, 0}});
  });
  const bem::Operator matrix = bem::double_layer(Laplace{}, mesh, {.device = one_device()});
  std::vector x(8, 1.0);
  x[3] = HUGE_VAL;
  check_refused("x[3] is infinite", [&] { return matrix.apply<double>(x); });
  check_refused("8 columns", [&] { return matrix.apply<double>(std::vector(7, 1.0)); });
  check_refused("complex", [&] { return matrix.apply<double>(Vector(8)); });
  CHECK(matrix.apply<double>(std::vector(8, 1e200))[0] == doctest::Approx(-5e199).epsilon(1e-3));
}

TEST_CASE("conditions that do not fit the mesh are refused, with its groups") {
  const Mesh mesh = in_halves(octahedron());
  const auto with = [&](const bem::Conditions& conditions) {
    return [=] { return bem::solve(Laplace{}, mesh, conditions); };
  };
  check_refused(R"(no group "lid" for a condition; the mesh's groups are "upper", "lower")",
                with({{"lid", bem::Dirichlet(1)}}));
  check_refused(R"(4 triangles have no condition)", with({{"upper", bem::Dirichlet(1)}}));
  check_refused("3 numbers for 8 triangles", with({{"*", bem::Dirichlet(std::vector(3, 1.0))}}));
  check_refused("not finite", with({{"*", bem::Neumann(HUGE_VAL)}}));
  check_refused("a = b = 0", with({{"*", bem::Robin{0, 0, 1}}}));
  check_refused("no conductor or dielectric", [&] { return bem::capacitance(mesh, {"upper"}); });
  check_refused("positive", [&] { return bem::capacitance(mesh, {}, {{"upper", {0, 1}}}); });
  check_refused("only one", [&] {
    return bem::capacitance(Mesh(mesh.vertices(), mesh.triangles(), {{"a", {0, 1}}, {"b", {1}}}));
  });
}

TEST_CASE("problems that make no sense are refused by their cause") {
  const Mesh mesh = shapes::sphere(1, 80);
  const Mesh holed(mesh.vertices(), {mesh.triangles().begin() + 1, mesh.triangles().end()});
  const bem::Conditions rigid{{"*", bem::Neumann(0)}};
  const bem::Conditions soft{{"*", bem::Dirichlet(0)}};
  const auto inside = bem::Side::interior;
  check_refused(holed.opening().c_str(), [&] { return bem::solve(Laplace{}, holed, rigid); });
  check_refused("an interior problem needs a closed surface",
                [&] { return bem::solve(Laplace{}, holed, soft, inside); });
  check_refused("wavelength of 0.3142. The body is 2000 across",
                [&] { return bem::solve(Helmholtz{20}, mesh.scaled(1000), rigid); });
  check_refused("must add up to 0",
                [&] { return bem::solve(Laplace{}, mesh, {{"*", bem::Neumann(1)}}, inside); });
  check_refused("must add up to -1",
                [&] { return bem::solve(Laplace{}, mesh, rigid, inside, bem::PointSource{}); });
  check_refused("not in the domain",
                [&] { return bem::solve(Laplace{}, mesh, soft, {}, bem::PointSource{}); });
  check_refused("needs the Helmholtz or the Maxwell kernel",
                [&] { return bem::solve(Laplace{}, mesh, soft, {}, bem::PlaneWave{{1, 0, 0}}); });
  const Mesh crossing = both(mesh, mesh.moved({1, 0, 0}));
  check_refused("cross or lie on each other at", [&] { return bem::capacitance(crossing); });
  check_refused("cross or lie on each other at", [&] { return bem::solve(Laplace{}, crossing, rigid); });
  check_refused("no far field",
                [&] { return bem::solve(Laplace{}, mesh, soft, inside).far_field(mesh.normals()); });
}

TEST_CASE("the limit of iterations is an error, and a stop request ends a solve") {
  const Mesh mesh = shapes::box({1, 1, 1}, 100);
  CHECK_THROWS_WITH_AS(static_cast<void>(bem::capacitance(mesh, {}, {}, {.max_iterations = 2})),
                       doctest::Contains("no convergence in 2 iterations"), std::runtime_error);
  int iteration = 0;
  const bem::Options options{
      .device = one_device(),
      .stop_requested = [&] { return iteration == 1; },
      .progress = [&](const bem::Progress& progress) { iteration = progress.iteration; }};
  CHECK_THROWS_AS(static_cast<void>(bem::capacitance(mesh, {}, {}, options)), Interrupted);
  CHECK(iteration == 1);
}

}  // namespace
}  // namespace farfield::testing
