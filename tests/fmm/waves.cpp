// The Helmholtz kernel, from no waves to the limit and past it.
#include <numbers>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

constexpr double wave = 2 * std::numbers::pi;

Problem waves_on(const std::string& distribution, std::size_t count, Complex k) {
  return {bench::make_points(distribution, count), {}, {}, Helmholtz{k}, complex_numbers(count, 3)};
}

TEST_CASE(
    "the tolerance holds for tiny, negative, complex and imaginary wavenumbers, in a volume and on a "
    "surface") {
  int turn = 0;
  for (const Complex k : {Complex(0), {1e-8, 0}, {-5, 0}, {5, 2}, {0, 40}, {25, 0}}) {
    CAPTURE(k);
    for (const double tolerance : emulated ? std::vector{1e-2} : std::vector{1e-3, 1e-7}) {
      const Problem problem = waves_on(++turn % 4 < 2 ? "cube" : "sphere", sized(3000, 400), k);
      const Stats stats =
          check_complex(problem, {.gradient = turn % 3 == 0, .tolerance = tolerance, .method = "fmm"});
      CHECK(stats.method == "fmm");
      CHECK(stats.passes == 1);
    }
  }
}

TEST_CASE("waves are right at the tightest tolerance, and across the most wavelengths" *
          doctest::skip(emulated)) {
  const Options two_levels{.tolerance = 1e-12, .method = "fmm", .overrides = {.leaf_size = 100}};
  CHECK(check_complex(waves_on("cube", 1000, 3), two_levels).method == "fmm");
  Problem problem = waves_on("cube", 1500, wave * max_wavelengths);
  CHECK(check_complex(problem, {.tolerance = 1e-2, .method = "fmm", .overrides = {.leaf_size = 20}}).passes ==
        1);
}

TEST_CASE("waves are right where boxes resonate") {
  // The root is two wide, so its grandchildren ring at these wavenumbers.
  for (const double halves : emulated ? std::vector{3.0} : std::vector{3.0, 6.0, 14.0}) {
    Problem problem = waves_on("cube", sized(2000, 300), std::numbers::pi * std::sqrt(halves) * 2);
    for (Point& point : problem.sources) {
      for (double& coordinate : point) coordinate *= 1.99;
    }
    CHECK(check_complex(
              problem, {.tolerance = emulated ? 1e-3 : 1e-5, .method = "fmm", .overrides = {.leaf_size = 60}})
              .passes == 1);
  }
}

TEST_CASE("waves are right on deep trees, where boxes meet through proxy points") {
  Problem problem = waves_on("plummer", sized(20'000, 2500), 0.2);
  problem.dipoles = complex_numbers(3 * problem.sources.size(), 4);
  const Stats stats = check_complex(
      problem, {.tolerance = emulated ? 1e-1 : 1e-2, .method = "fmm", .overrides = {.leaf_size = 40}});
  CHECK(stats.passes == 1);
  if (!emulated) CHECK(std::ranges::count(stats.seconds, "proxies", &Phase::name) == 1);
}

TEST_CASE("scaling the points and the wavenumber together only scales the field") {
  for (const double scale : {1e-30, 1e30}) {
    Problem problem = waves_on("sphere", sized(2000, 300), Complex(4, 0.5) / scale);
    for (Point& point : problem.sources) {
      for (double& coordinate : point) coordinate = (coordinate + 100) * scale;
    }
    problem.dipoles = complex_numbers(3 * problem.sources.size(), 4);
    for (Complex& component : problem.dipoles) component *= scale;
    check_complex(problem, {.gradient = true, .tolerance = 1e-2, .method = "fmm"});
  }
}

TEST_CASE("the limit on wavelengths binds neither distant targets nor small sums") {
  Problem problem = waves_on("cube", sized(6000, 1500), 4);
  problem.targets = bench::make_points("sphere", sized(500, 60), 5);
  for (Point& point : *problem.targets) {
    for (double& coordinate : point) coordinate *= 1000;
  }
  problem.targets->insert(problem.targets->end(), problem.sources.begin(), problem.sources.begin() + 40);
  const Options options{.gradient = true, .tolerance = emulated ? 1e-1 : 1e-3, .method = "fmm"};
  CHECK(check_complex(problem, options).method == "fmm");

  // The adjoint has the distant points as its sources.
  std::swap(problem.sources, *problem.targets);
  problem.complex_charges.resize(problem.sources.size());
  CHECK(check_complex(problem, options).method == "fmm");

  CHECK(check_complex(waves_on("cube", 200, 1e4), {.tolerance = 1e-10, .method = "fmm"}).method == "direct");
}

TEST_CASE("too many wavelengths are refused with the limit, and the earlier points stay") {
  on_each_device([](const std::string& device) {
    const Problem problem = waves_on("cube", 50, wave * 33);
    Plan plan(problem.kernel, {.tolerance = 1e-3, .device = device});
    plan.set_points(problem.sources);
    CHECK_THROWS_WITH_AS(plan.set_points(bench::make_points("cube", 110'000)),
                         doctest::Contains("span 33 wavelengths (a width of 1, at a wavelength of 0.0303), "
                                           "and the limit of the multipole method is 32"),
                         std::invalid_argument);
    CHECK_THROWS_WITH(plan.set_points(Points{{0, 0, 0}, {1e13, 0, 0}}),
                      doctest::Contains("holds the phase only to"));
    CHECK(Oracle(problem).errors(plan.evaluate(problem.complex_charges)).potential < 1e-3);
  });
}

TEST_CASE("a bad wavenumber, and real room for a complex field, are refused") {
  CHECK_THROWS_WITH(Plan(Helmholtz{{5, -1}}),
                    "k is 5-1i; it must be finite, with an imaginary part that is not negative");
  CHECK_THROWS_AS(Plan(Helmholtz{std::nan("")}), std::invalid_argument);
  CHECK_THROWS_WITH(Plan(Yukawa{-1}), "kappa is -1; it must be finite, and not negative");
  const Points points{{0, 0, 0}, {2, 0, 0}};
  const std::vector<double> charges{1, 0};
  CHECK_THROWS_WITH(static_cast<void>(Plan(Helmholtz{1}).set_points(points).evaluate(charges)),
                    "potential is real, but the field of this kernel is complex");
  CHECK(std::abs(evaluate(Helmholtz{1}, points, charges).potential[1] - std::polar(1 / (4 * wave), 2.0)) <
        1e-9);
}

}  // namespace
}  // namespace farfield::testing
