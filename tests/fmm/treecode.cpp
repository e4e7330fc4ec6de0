// The treecode keeps the same promise as the multipole method.
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

Stats check_treecode(const Problem& problem, double tolerance, bool hessian = false) {
  const Stats stats = check_complex(
      problem, {.gradient = true, .hessian = hessian, .tolerance = tolerance, .method = "treecode"}, 200);
  CHECK(stats.method == "treecode");
  return stats;
}

TEST_CASE("the treecode meets the tolerance on every distribution") {
  for (const std::string& distribution :
       emulated ? std::vector<std::string>{"plummer"} : bench::all_distributions) {
    CAPTURE(distribution);
    for (const bool mixed_signs : {false, true}) {
      const Problem problem = problem_on(distribution, sized(6000, 900), mixed_signs);
      for (const double tolerance : emulated ? std::vector{1e-2} : std::vector{1e-2, 1e-5})
        check_treecode(problem, tolerance);
    }
  }
}

TEST_CASE("the treecode's work grows more slowly than the pairs" * doctest::skip(emulated)) {
  const double small = check_treecode(problem_on("cube", 5000, false), 1e-2).pairs;
  CHECK(check_treecode(problem_on("cube", 40'000, false), 1e-2).pairs < 24 * small);
}

TEST_CASE("the treecode reaches tight tolerances at distant targets") {
  Problem problem = problem_on("cube", sized(20'000, 8000));
  problem.targets = bench::make_points("cube", sized(300, 40), 3);
  for (Point& target : *problem.targets) target[0] += 3;
  const Stats stats = check_treecode(problem, emulated ? 1e-4 : 1e-11);
  CHECK(stats.pairs < 0.5 * static_cast<double>(problem.sources.size() * problem.targets->size()));
}

TEST_CASE("the treecode keeps a field that has decayed beyond the range of single precision") {
  Problem problem = problem_on("cube", sized(4000, 300), false);
  problem.kernel = Yukawa{200};
  problem.targets = bench::make_points("cube", sized(500, 40), 3);
  for (Point& target : *problem.targets) target[0] += 1.6;
  check_treecode(problem, 1e-2);
}

TEST_CASE("the treecode takes every kernel, dipoles and Hessians") {
  for (const Kernel& kernel :
       std::vector<Kernel>{Gravity{0.05}, Gravity{0.2, SofteningShape::spline}, Helmholtz{6}, Yukawa{3}}) {
    CAPTURE(kernel.index());
    Problem problem = problem_on("cube", sized(5000, 400));
    problem.kernel = kernel;
    check_treecode(problem, 1e-2);
    problem.dipoles = complex_numbers(3 * problem.sources.size(), 2);
    if (!emulated) check_treecode(problem, 1e-2, true);
  }
}

}  // namespace
}  // namespace farfield::testing
