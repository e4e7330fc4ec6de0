// The Yukawa kernel, from no screening to so much that most boxes are negligible.
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

Problem screened(const std::string& distribution, std::size_t count, double kappa, bool mixed_signs) {
  Problem problem = problem_on(distribution, count, mixed_signs);
  problem.kernel = Yukawa{kappa};
  return problem;
}

Stats check_screened(const Problem& problem, double tolerance) {
  const Oracle oracle(problem, sized(400, 200));
  Stats stats;
  on_each_device([&](const std::string& device) {
    const Solution solution =
        solve(problem, {.gradient = true, .tolerance = tolerance, .method = "fmm", .device = device});
    check_promise(problem, oracle.errors(solution.field), tolerance);
    stats = solution.stats;
  });
  CHECK(stats.method == "fmm");
  return stats;
}

TEST_CASE("the tolerance holds from no screening to strong screening") {
  bool mixed_signs = false;
  for (const double kappa : {0.0, 1e-8, 2.0, 30.0, 200.0, 3000.0}) {
    CAPTURE(kappa);
    for (const double tolerance : emulated ? std::vector{1e-2} : std::vector{1e-3, 1e-7})
      check_screened(screened("cube", sized(3000, 400), kappa, mixed_signs), tolerance);
    mixed_signs = !mixed_signs;
  }
}

TEST_CASE("boxes across which the kernel has decayed are skipped") {
  CHECK(check_screened(screened("cube", sized(3000, 400), 1000, false), 1e-3).translation_flops == 0);
}

TEST_CASE("lone targets get their own tiny gradients") {
  for (const double kappa : {1.0, 5.0})
    check_screened(screened("plummer", sized(4000, 500), kappa, false), emulated ? 1e-2 : 1e-4);
  check_screened(screened("outlier", sized(3000, 400), 3, false), 1e-2);
}

TEST_CASE("a field of 1e-40 at distant targets is right, and so is that of a single charge") {
  Problem problem = screened("cube", sized(6000, 1500), 3, true);
  problem.targets = bench::make_points("cube", sized(1000, 100), 2);
  for (Point& point : *problem.targets) point[0] += 31;
  check_screened(problem, emulated ? 1e-1 : 1e-3);

  problem = screened("cube", sized(3000, 400), 100, false);
  std::fill(problem.charges.begin() + 1, problem.charges.end(), 0);
  check_screened(problem, 1e-3);
}

TEST_CASE("potentials that fall by many decades across the targets meet the tolerance") {
  Problem problem = screened("cube", sized(4000, 500), 40, true);
  problem.targets = bench::make_points("cube", sized(1000, 200), 2);
  for (Point& point : *problem.targets) point[0] += 1.2;
  const Oracle oracle(problem, problem.targets->size());
  const double tolerance = emulated ? 1e-2 : 1e-5;
  on_each_device([&](const std::string& device) {
    const Solution solution = solve(problem, {.tolerance = tolerance, .method = "fmm", .device = device});
    CHECK(oracle.errors(solution.field).potential <= tolerance);
    CHECK(solution.stats.passes == 1);
  });
}

}  // namespace
}  // namespace farfield::testing
