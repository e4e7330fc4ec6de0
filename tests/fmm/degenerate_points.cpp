// Empty, flat, repeated and lopsided sets of points.
#include <numbers>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

template <class Body>
void with_each_method(const Body& body) {
  on_each_device([&](const std::string& device) {
    for (const std::string method : {"auto", "fmm", "direct"}) {
      CAPTURE(method);
      body(Options{.gradient = true, .method = method, .device = device});
    }
  });
}

TEST_CASE("no sources give zeros, no targets give empty arrays, and one point gives zero") {
  with_each_method([](const Options& options) {
    const Points two = {{1, 2, 3}, {4, 5, 6}};
    Plan plan(Laplace{}, options);
    const Field<double> no_sources = solve(plan, {{}, {}, two}).field;
    CHECK(no_sources.potential == std::vector<double>(2));
    CHECK(no_sources.gradient == std::vector<double>(6));
    CHECK(plan.check(no_sources, std::vector<double>()) == 0);
    CHECK(solve(plan, {two, {1, 1}, Points{}}).field.potential.empty());
    CHECK(solve(plan, {}).field.gradient.empty());
    CHECK(plan.check(Field<double>{}, std::vector<double>()) == 0);
    const Field<double> alone = solve(plan, {{{1, 2, 3}}, {5}}).field;
    CHECK(alone.potential == std::vector<double>(1));
    CHECK(alone.gradient == std::vector<double>(3));
    CHECK(solve(plan, {two, {0, 0}}).field.potential == std::vector<double>(2));
    CHECK(solve(plan, {Points(300, {7, 7, 7}), std::vector<double>(300, 1)}).field.potential ==
          std::vector<double>(300));
  });
}

TEST_CASE("unit charges at 0, 1 and 10 give the potentials and gradients worked out by hand") {
  with_each_method([](const Options& options) {
    const Field<double> field = solve({{{0, 0, 0}, {1, 0, 0}, {10, 0, 0}}, {1, 1, 1}}, options).field;
    const double potentials[] = {1.1, 10.0 / 9, 19.0 / 90};
    const double slopes[] = {1.01, -80.0 / 81, -181.0 / 8100};
    for (std::size_t target = 0; target < 3; ++target) {
      CHECK(4 * std::numbers::pi * field.potential[target] / potentials[target] ==
            doctest::Approx(1).epsilon(5e-7));
      CHECK(4 * std::numbers::pi * field.gradient[3 * target] / slopes[target] ==
            doctest::Approx(1).epsilon(5e-7));
    }
  });
}

TEST_CASE("points on a line, in a plane, and on a lattice whose planes are box faces are right") {
  Problem flat = problem_on("cube", sized(10'000, 700));
  for (Point& point : flat.sources) point[2] = 0.25;
  check_everywhere(flat);
  for (Point& point : flat.sources) point[1] = -3;
  check_everywhere(flat);
  for (Point& point : flat.sources) point = {point[0], point[0], point[0]};
  check_everywhere(flat);
  // An extent of a power of two leaves the root no room to step off the planes.
  check_everywhere(problem_on("lattice", sized(17 * 17 * 17, 9 * 9 * 9)));
  check_everywhere(problem_on("lattice", sized(33 * 33 * 33, 5 * 5 * 5), false));
}

TEST_CASE("many copies of one point among as many others are right, and stored once") {
  const std::size_t count = sized(200'000, 1400);
  Problem problem = problem_on("copies", count, false);
  check_everywhere(problem, [&](const Stats& stats) { CHECK(stats.levels < 20); });
  problem.targets = bench::make_points("copies", count / 4, 9);
  problem.charges = bench::make_charges(count, true);
  check_everywhere(problem);
}

TEST_CASE("points that are each repeated a few times are right") {
  Problem problem = problem_on("cube", sized(6000, 600));
  for (std::size_t index = 0; index < problem.sources.size(); ++index) {
    problem.sources[index] = problem.sources[index / 5 * 5];
  }
  check_everywhere(problem);
}

TEST_CASE("targets that are a copy of the sources give the field at the sources") {
  Problem problem = problem_on("plummer", sized(10'000, 700));
  problem.targets = problem.sources;
  check_everywhere(problem);
}

TEST_CASE("ten targets of many sources, the reverse, and distant targets are right") {
  const std::size_t many = sized(1'000'000, 1500);
  Problem few_targets = problem_on("cube", many);
  few_targets.targets = bench::make_points("cube", 10, 8);
  Problem few_sources = problem_on("cube", 10);
  few_sources.targets = few_targets.sources;
  for (const Problem* problem : {&few_targets, &few_sources}) {
    const Oracle oracle(*problem);
    with_each_method([&](const Options& options) {
      const auto [field, stats] = solve(*problem, options);
      check_promise(*problem, oracle.errors(field), options.tolerance);
      CHECK(stats.method == (options.method == "fmm" ? "fmm" : "direct"));
    });
  }
  Problem distant = problem_on("sphere", sized(10'000, 600));
  distant.targets = bench::make_points("sphere", distant.sources.size(), 8);
  for (Point& target : *distant.targets) target[0] += 200;
  check_everywhere(distant);
}

}  // namespace
}  // namespace farfield::testing
