// Softened gravity, at softenings from far below the points' spacing to far beyond their extent.
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

constexpr SofteningShape both_shapes[] = {SofteningShape::plummer, SofteningShape::spline};

Problem bodies_on(const std::string& distribution, std::size_t count, const Gravity& kernel) {
  Problem problem = problem_on(distribution, count, false);
  problem.kernel = kernel;
  return problem;
}

TEST_CASE("two bodies have the potentials and forces that the formulas give by hand") {
  const auto field = [](const Gravity& kernel, double distance) {
    return evaluate(kernel, Points{{0, 0, 0}, {distance, 0, 0}}, std::vector{1.0, 3.0},
                    {.gradient = true, .tolerance = 1e-12});
  };
  const auto is = [](double value) { return doctest::Approx(value).epsilon(1e-12); };
  CHECK(field({.G = 2}, 4).potential[0] == is(-1.5));
  CHECK(field({3}, 4).potential[0] == is(-0.6));
  CHECK(field({3}, 4).gradient[3] == is(4.0 / 125));
  CHECK(field({3}, 0).potential[0] == is(-1));
  CHECK(field({0}, 0).potential[0] == 0);
  CHECK(field({2, SofteningShape::spline}, 0).potential[1] == is(-0.7));
  CHECK(field({2, SofteningShape::spline}, 2).gradient[3] == is(19.0 / 120));
  CHECK(field({2, SofteningShape::spline}, 4).gradient[3] == is(1.0 / 16));
}

TEST_CASE("the far field is softened too, whatever the softening is beside the leaves") {
  for (const SofteningShape shape : both_shapes) {
    for (const double softening : emulated ? std::vector{0.2} : std::vector{1e-30, 3e-3, 0.2, 1e4, 1e20}) {
      CAPTURE(softening);
      const Problem problem = bodies_on("plummer", sized(4000, 600), {softening, shape, 4.3e-3});
      for (const double tolerance : emulated ? std::vector{1e-2} : std::vector{1e-2, 1e-5}) {
        const Stats stats =
            check_complex(problem, {.gradient = true, .tolerance = tolerance, .method = "fmm"});
        CHECK(stats.method == "fmm");
      }
    }
  }
}

TEST_CASE("softened sums meet tight tolerances" * doctest::skip(emulated)) {
  for (const Gravity& kernel : {Gravity{1e-3}, Gravity{0.1, SofteningShape::spline}})
    check_complex(bodies_on("cube", 3000, kernel), {.gradient = true, .tolerance = 1e-9, .method = "fmm"});
}

TEST_CASE("softened dipoles and Hessians, at the sources and at other targets") {
  for (const SofteningShape shape : both_shapes) {
    Problem problem = bodies_on("cube", sized(2000, 300), {0.15, shape});
    problem.dipoles = complex_numbers(3 * problem.sources.size(), 5);
    if (shape == SofteningShape::spline) problem.targets = bench::make_points("cube", sized(1000, 100), 7);
    for (const char* method : {"fmm", "direct"})
      check_complex(
          problem,
          {.gradient = true, .hessian = true, .tolerance = emulated ? 1e-1 : 1e-3, .method = method});
  }
}

TEST_CASE("third derivatives inside a large softening need no second pass" * doctest::skip(emulated)) {
  for (const SofteningShape shape : both_shapes) {
    const Problem problem{bench::make_points("cube", 1500), {}, {}, Gravity{1e3, shape}, {},
                          complex_numbers(4500, 5)};
    CHECK(check_complex(problem, {.hessian = true, .tolerance = 1e-2, .method = "fmm"}).passes == 1);
  }
}

TEST_CASE("bodies at one place feel each other, but not themselves, and a separate target feels them all") {
  for (const SofteningShape shape : both_shapes) {
    Problem problem = bodies_on("cube", sized(1500, 200), {0.01, shape});
    for (std::size_t body = 0; body < problem.sources.size(); ++body) {
      problem.charges[body] = 1.0 + static_cast<double>(body % 7);
      if (body % 2 == 1) problem.sources[body] = problem.sources[body % 10];
    }
    for (const char* method : {"fmm", "treecode", "direct"}) {
      CAPTURE(method);
      const Options options{.gradient = true, .hessian = !emulated, .tolerance = 1e-3, .method = method};
      check_complex(problem, options, 199);
      on_each_device([&](const std::string& device) {
        Plan plan(problem.kernel, {.gradient = true, .tolerance = 1e-3, .method = method, .device = device});
        CHECK(plan.check(solve(plan, problem).field, problem.charges) <= 1e-3);
      });
    }
    problem.targets = problem.sources;
    check_complex(problem, {.gradient = true, .tolerance = 1e-3, .method = "fmm"}, 199);
  }
}

TEST_CASE("one body feels nothing, and bodies that are all at one place feel the kernel's peak") {
  for (const std::size_t count : {1, 50}) {
    const Problem problem{Points(count, {3, -4, 1e9}), std::vector(count, 2.0), {}, Gravity{0.1}};
    for (const char* method : {"fmm", "treecode", "direct"})
      check_complex(problem, {.gradient = true, .hessian = true, .method = method});
  }
}

TEST_CASE("a bad softening or constant is refused by name") {
  CHECK_THROWS_WITH(Plan(Gravity{-1}), doctest::Contains("softening is -1"));
  CHECK_THROWS_WITH(Plan(Gravity{NAN}), doctest::Contains("softening is nan"));
  CHECK_THROWS_WITH(Plan(Gravity{.G = 0}), doctest::Contains("G is 0"));
  CHECK_THROWS_WITH(static_cast<void>(softening_shape("cubic")), doctest::Contains("spline"));
  CHECK_THROWS_WITH(Plan(Gravity{1e60}).set_points(bench::make_points("cube", 10)),
                    doctest::Contains("1e40"));
}

}  // namespace
}  // namespace farfield::testing
