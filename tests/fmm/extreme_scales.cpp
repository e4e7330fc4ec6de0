// Points and charges whose sizes, or ratios of sizes, strain a key or a number type.
#include <cmath>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

TEST_CASE("a cluster and one point 1e12 away are right, and the cluster is split as usual") {
  const std::size_t count = sized(100'000, 800);
  Problem problem = problem_on("outlier", count);
  check_everywhere(problem, [&](const Stats& stats) {
    CHECK(stats.levels > 40);
    CHECK(stats.leaves > count / 2000 + 8);
  });
  // Each end alone, so that neither's error hides behind the other's field.
  problem.targets = Points{problem.sources[count / 2]};
  check_everywhere(problem);
  check_everywhere({*problem.targets, {1}, bench::make_points("cube", sized(10'000, 500))});
}

TEST_CASE("clusters nested over 12 decades, and a Plummer sphere with no cut-off, are right") {
  check_everywhere(problem_on("nested", sized(40'000, 900), false));
  check_everywhere(problem_on("nested", sized(10'000, 400)));
  Problem plummer = problem_on("cube", sized(40'000, 800), false);
  bench::Random random(6);
  for (Point& point : plummer.sources) point = random.on_sphere(random.plummer_radius(HUGE_VAL));
  check_everywhere(plummer);
}

TEST_CASE("a tiny cluster against the face of a large leaf is right, beyond the range of single precision") {
  for (const double size : {1e-13, 1e-30}) {
    CAPTURE(size);
    Points cluster = bench::make_points("cube", sized(20'000, 500));
    for (Point& point : cluster) point = {point[0] * size, point[1] * size, point[2] * size};
    const Points corners = {{-1, -1, -1}, {1, 1, 1}, {-0.3, 0.6, -0.2}};
    check_everywhere({corners, {1, 2, 3}, cluster});
    check_everywhere({cluster, bench::make_charges(cluster.size(), false), corners});
  }
}

TEST_CASE("a cluster finer than the last bit of one of its coordinates is right") {
  Problem problem = problem_on("cube", sized(5000, 500));
  for (Point& point : problem.sources) point = {1e6 + 0.1, point[1] * 1e-20, point[2] * 1e-20};
  problem.sources[0] = {1e6, 0, 0};
  check_everywhere(problem);
}

TEST_CASE("a cloud scaled by 1e-30 or 1e30, or moved by 1e6, and strengths of 1e-30 or 1e40 are right") {
  struct Change {
    double length, shift, charge;
  };
  for (const Change change :
       {Change{1e-30, 0, 1e40}, Change{1e30, 0, 1e-30}, Change{1, 1e6, 1}, Change{1e-200, 0, 1e-300}}) {
    CAPTURE(change.length);
    Problem problem = problem_on("cube", sized(4000, 400));
    for (Point& point : problem.sources) {
      for (double& coordinate : point) coordinate = coordinate * change.length + change.shift;
    }
    for (double& charge : problem.charges) charge *= change.charge;
    check_everywhere(problem);
    const Oracle oracle(problem);
    on_each_device([&](const std::string& device) {
      const Options options{.gradient = true, .tolerance = 1e-12, .method = "direct", .device = device};
      check_promise(problem, oracle.errors(solve(problem, options).field), options.tolerance);
    });
  }
}

TEST_CASE("small charges are not lost beside a huge one that adds nothing") {
  const std::vector<float> sources = {0, 0, 0, 1, 0, 0, 0, 2, 0};
  const std::vector<float> target = {0, 0, 0};
  on_each_device([&](const std::string& device) {
    for (const std::string method : {"fmm", "direct"}) {
      const Field<double> field = evaluate(Laplace{}, sources, std::vector{1e40, 1e-30, 1e-30}, target,
                                           {.tolerance = 1e-3, .method = method, .device = device});
      CHECK(field.potential[0] * 4 * std::numbers::pi / 1.5e-30 == doctest::Approx(1).epsilon(5e-4));
    }
  });
}

TEST_CASE("check is not fooled by a pair so close that its uncancelled size overflows") {
  const Problem problem{{{0, 0, 0}, {1e-90, 0, 0}, {1, 0, 0}}, {1, 1, 1}};
  on_each_device([&](const std::string& device) {
    Plan plan(Laplace{}, {.gradient = true, .device = device});
    Field<double> field = solve(plan, problem).field;
    for (double& component : field.gradient) component *= 2;
    CHECK(plan.check(field, problem.charges) == doctest::Approx(1));
  });
}

TEST_CASE("pairs 1e-9 apart in a unit cloud have the right gradients, and so have all the other points") {
  Problem problem = problem_on("cube", sized(8000, 800), false);
  bench::Random random(3);
  for (std::size_t index = 1; index < problem.sources.size(); index += 10) {
    problem.sources[index] = random.on_sphere(index % 20 == 1 ? 1e-9 : 1e-14, problem.sources[index - 1]);
  }
  check_everywhere(problem);
}

}  // namespace
}  // namespace farfield::testing
