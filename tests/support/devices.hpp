// Runs one test body on every back end and instruction set that this machine has.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "farfield/farfield.hpp"
#include "tests/support/oracle.hpp"

namespace farfield::testing {

/// The emulated, sanitised build runs the same tests on fewer points.
#ifdef FARFIELD_EMULATED_CUDA
inline constexpr bool emulated = true;
#else
inline constexpr bool emulated = false;
#endif

constexpr std::size_t sized(std::size_t usual, std::size_t when_emulated) {
  return emulated ? when_emulated : usual;
}

/// Those whose names start with FARFIELD_TEST_DEVICE, if it is set.
inline std::vector<std::string> test_devices() {
  std::vector<std::string> names = devices();
  std::erase(names, "cpu");
  for (const std::string& set : instruction_sets()) names.push_back("cpu:" + set);
  if (const char* only = std::getenv("FARFIELD_TEST_DEVICE")) {
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(only); });
  }
  REQUIRE_FALSE(names.empty());
  return names;
}

template <class Body>
void on_each_device(const Body& body) {
  for (const std::string& device : test_devices()) {
    CAPTURE(device);
    body(device);
  }
}

inline Problem problem_on(const std::string& distribution, std::size_t count, bool mixed_signs = true) {
  return {bench::make_points(distribution, count), bench::make_charges(count, mixed_signs)};
}

struct Solution {
  Field<double> field;
  Stats stats;
};

inline Solution solve(Plan& plan, const Problem& problem) {
  plan.set_points(problem.sources, problem.targets ? std::optional<Numbers>(*problem.targets) : std::nullopt);
  Field<double> field = plan.evaluate(problem.charges);
  return {std::move(field), plan.stats()};
}

inline Solution solve(const Problem& problem, const Options& options) {
  Plan plan(problem.kernel, options);
  return solve(plan, problem);
}

/// Random complex numbers, with both parts from -1 to 1.
inline std::vector<Complex> complex_numbers(std::size_t count, int seed) {
  bench::Random random(seed);
  std::vector<Complex> numbers(count);
  for (Complex& number : numbers) number = {2 * random.uniform() - 1, 2 * random.uniform() - 1};
  return numbers;
}

/// For any kernel and strengths.
inline std::pair<Field<Complex>, Stats> solve_complex(const Problem& problem, const Options& options) {
  Plan plan(problem.kernel, options);
  plan.set_points(problem.sources, problem.targets ? std::optional<Numbers>(*problem.targets) : std::nullopt);
  const Numbers charges =
      problem.complex_charges.empty() ? Numbers(problem.charges) : problem.complex_charges;
  Field<Complex> field = plan.evaluate_as<Complex>({charges, problem.dipoles});
  return {std::move(field), plan.stats()};
}

/// The whole promise: each output's error, and for charges of one sign each target's own gradient.
inline void check_promise(const Problem& problem, const Errors& errors, double tolerance) {
  CAPTURE(tolerance);
  CHECK(errors.potential <= tolerance);
  CHECK(errors.gradient <= tolerance);
  CHECK(errors.hessian <= tolerance);
  if (problem.complex_charges.empty() && problem.dipoles.empty() &&
      std::ranges::all_of(problem.charges, [](double charge) { return charge >= 0; })) {
    CHECK(errors.own_gradient <= 10 * tolerance);
  }
}

/// Checks a sum of any kind on each device, and returns the last one's stats.
inline Stats check_complex(const Problem& problem, Options options, std::size_t samples = 64) {
  const Oracle oracle(problem, samples, options.hessian);
  Stats stats;
  on_each_device([&](const std::string& device) {
    options.device = device;
    const auto [field, its_stats] = solve_complex(problem, options);
    check_promise(problem, oracle.errors(field), options.tolerance);
    stats = its_stats;
  });
  return stats;
}

/// Checks the multipole method with gradients on each device, at a few tolerances, and
/// hands each run's stats to `also`.
template <class Also = void (*)(const Stats&)>
void check_everywhere(const Problem& problem, const Also& also = [](const Stats&) {}) {
  const Oracle oracle(problem, problem.sources.size() > 50'000 ? 300 : 1000);
  on_each_device([&](const std::string& device) {
    for (const double tolerance : emulated ? std::vector{1e-3} : std::vector{1e-3, 1e-6, 1e-9}) {
      const Solution solution =
          solve(problem, {.gradient = true, .tolerance = tolerance, .method = "fmm", .device = device});
      check_promise(problem, oracle.errors(solution.field), tolerance);
      CHECK(solution.stats.method == "fmm");
      also(solution.stats);
    }
  });
}

}  // namespace farfield::testing
