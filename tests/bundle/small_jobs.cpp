// Sums small enough for compute-sanitizer, which between them launch every kind of kernel. The GPU bundle
// runs each of them under each of its tools.
#include "farfield/device_array.hpp"
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

/// Leaves so small that a few thousand points have several levels of translations.
constexpr Overrides deep_tree = {.leaf_size = 24};

void check_once(const Problem& problem, Options options) {
  const Oracle oracle(problem, 100);
  on_each_device([&](const std::string& device) {
    options.device = device;
    check_promise(problem, oracle.errors(solve(problem, options).field), options.tolerance);
  });
}

Options multipoles(double tolerance, Overrides overrides = deep_tree) {
  return {.gradient = true, .tolerance = tolerance, .method = "fmm", .overrides = overrides};
}

/// Checks several calls on one plan, with single-precision arrays in the device's own memory.
void check_repeats(const std::string& device) {
  constexpr std::size_t count = 3000;
  const int gpu = device.starts_with("cuda:") ? std::stoi(device.substr(5)) : -1;
  const auto memory = allocate(8 * count * sizeof(float), gpu);
  const std::span all(static_cast<float*>(memory.get()), 8 * count);
  const FieldView<float> field{all.subspan(4 * count, count), all.subspan(5 * count)};
  Options options = multipoles(1e-3);
  options.device = device;
  Plan plan(Laplace{}, options);
  // The last cloud needs a deeper tree than those before it.
  for (const char* distribution : {"cube", "cube", "cube", "clusters"}) {
    Problem problem = problem_on(distribution, count, false);
    std::vector<float> input;
    for (Point& point : problem.sources) {
      for (double& coordinate : point) coordinate = input.emplace_back(static_cast<float>(coordinate));
    }
    input.resize(4 * count, 1);
    copy(all.data(), input.data(), input.size() * sizeof(float), gpu);
    plan.set_points(all.first(3 * count)).evaluate(all.subspan(3 * count, count), field);
    Field<float> found{std::vector<float>(count), std::vector<float>(3 * count)};
    copy(found.potential.data(), field.potential.data(), field.potential.size_bytes(), gpu);
    copy(found.gradient.data(), field.gradient.data(), field.gradient.size_bytes(), gpu);
    check_promise(problem, Oracle(problem, 100).errors(found), options.tolerance);
  }
}

// The emulator makes the same checks in every test.
TEST_SUITE("small jobs" * doctest::skip(emulated)) {
  TEST_CASE("repeated calls on resident arrays stay right") { on_each_device(check_repeats); }

  TEST_CASE("a small sum meets 1e-2") { check_once(problem_on("cube", 6000), multipoles(1e-2, {})); }

  TEST_CASE("a small sum meets 1e-4") { check_once(problem_on("plummer", 2000), multipoles(1e-4)); }

  TEST_CASE("a small sum meets 1e-6") { check_once(problem_on("sphere", 1500), multipoles(1e-6)); }

  TEST_CASE("a small sum meets 1e-9") { check_once(problem_on("cube", 1000), multipoles(1e-9)); }

  TEST_CASE("a small direct sum is right") {
    check_once(problem_on("cube", 1100), {.gradient = true, .tolerance = 1e-9, .method = "direct"});
  }

  TEST_CASE("a small sum at separate targets is right") {
    Problem problem = problem_on("cube", 2000);
    problem.targets = bench::make_points("sphere", 700, 3);
    check_once(problem, {.tolerance = 1e-3, .method = "fmm", .overrides = deep_tree});
  }

  TEST_CASE("a small sum of waves from dipoles is right") {
    Problem problem = problem_on("cube", 1500);
    problem.kernel = Helmholtz{60};
    problem.dipoles = complex_numbers(3 * problem.sources.size(), 1);
    check_complex(problem, multipoles(1e-2));
  }

  TEST_CASE("a small, strongly screened sum is right") {
    Problem problem = problem_on("plummer", 1500, false);
    problem.kernel = Yukawa{3};
    check_complex(problem, multipoles(1e-2));
  }

  TEST_CASE("a small softened sum is right by both tree methods") {
    Problem problem = problem_on("plummer", 1500, false);
    problem.kernel = Gravity{0.2, SofteningShape::spline};
    check_once(problem, multipoles(1e-3));
    check_once(problem, {.gradient = true, .tolerance = 1e-2, .method = "treecode"});
  }

  TEST_CASE("a small simulation keeps its energy") {
    const Particles bodies = nbody::plummer({2000});
    on_each_device([&](const std::string& device) {
      nbody::Simulation run(bodies.positions, bodies.velocities, bodies.charges, {0.05},
                            {.method = "fmm", .device = device});
      const double before = run.energy().total;
      run.step(run.suggested_dt(), 4);
      CHECK(run.energy().total == doctest::Approx(before).epsilon(1e-3).scale(0));
    });
  }

  TEST_CASE("a small clustered sum is right") { check_once(problem_on("nested", 2000), multipoles(1e-3)); }
}

}  // namespace
}  // namespace farfield::testing
