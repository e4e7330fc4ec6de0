// The tolerance is a promise.
#include <cmath>
#include <map>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

template <class T>
std::vector<std::array<T, 3>> in_precision(const Points& points) {
  std::vector<std::array<T, 3>> result;
  for (const auto& [x, y, z] : points) {
    result.push_back({static_cast<T>(x), static_cast<T>(y), static_cast<T>(z)});
  }
  return result;
}

TEST_CASE("the tolerance holds at every decade, on every distribution, with mixed signs and equal masses") {
  int case_number = 0;
  for (const std::string& distribution : bench::distributions) {
    for (const bool mixed_signs : {true, false}) {
      CAPTURE(distribution);
      CAPTURE(mixed_signs);
      const Problem whole = problem_on(distribution, sized(6000, 512), mixed_signs);
      // Under the emulator, high degrees are affordable only for a few targets.
      const Problem part{whole.sources, whole.charges,
                         Points(whole.sources.begin(), whole.sources.begin() + 3)};
      const Oracle oracles[] = {Oracle(whole, whole.sources.size()), Oracle(part)};
      ++case_number;
      on_each_device([&](const std::string& device) {
        for (int decade = 1; decade <= 12; ++decade) {
          const Problem& problem = emulated && decade > 7 ? part : whole;
          const Oracle& oracle = oracles[&problem == &part ? 1 : 0];
          for (const bool gradient : {false, true}) {
            // The emulator gives each decade and output to one of the ten cases.
            if (emulated && (decade + (gradient ? 5 : 0)) % 10 != case_number % 10) continue;
            const double tolerance = std::pow(10.0, -decade);
            const auto [field, stats] = solve(
                problem, {.gradient = gradient, .tolerance = tolerance, .method = "fmm", .device = device});
            check_promise(problem, oracle.errors(field), tolerance);
            CHECK(stats.method == "fmm");
            CHECK(stats.levels > 2);
          }
        }
      });
    }
  }
}

TEST_CASE("the tolerance holds on deep trees, where boxes of unequal size meet through proxy points") {
  std::map<std::string, int> used_proxies;
  for (const std::string distribution : {"plummer", "clusters"}) {
    CAPTURE(distribution);
    Problem problem = problem_on(distribution, sized(40'000, 4000));
    for (const bool separate : {false, true}) {
      if (separate) problem.targets = bench::make_points("plummer", problem.sources.size() / 2, 7);
      const Oracle oracle(problem, 500);
      on_each_device([&](const std::string& device) {
        for (const double tolerance : emulated ? std::vector{1e-2} : std::vector{1e-2, 1e-5, 1e-8}) {
          const auto [field, stats] =
              solve(problem, {.gradient = true, .tolerance = tolerance, .method = "fmm", .device = device});
          check_promise(problem, oracle.errors(field), tolerance);
          used_proxies[device] += std::ranges::count(stats.seconds, "proxies", &Phase::name) > 0;
        }
      });
    }
  }
  for (const auto& [device, times] : used_proxies) CHECK(times >= 3);
}

TEST_CASE("ordinary points need one pass, so the guard hides no fault in the expansions") {
  const Problem problem = problem_on("plummer", sized(20'000, 1500));
  on_each_device([&](const std::string& device) {
    for (const double tolerance : {1e-2, 1e-4, 1e-7}) {
      CHECK(solve(problem, {.tolerance = tolerance, .method = "fmm", .device = device}).stats.passes == 1);
    }
  });
}

TEST_CASE("the tolerance holds with a dominant charge in the corner of every box") {
  for (const bool mixed_signs : {true, false}) {
    Problem problem = problem_on("cube", sized(12'000, 1000), mixed_signs);
    problem.sources[0] = {0, 0, 0};
    problem.sources[1] = {1, 1, 1};
    problem.charges[0] = 1e7;
    // Away from the charge, no exact near field hides the far field's error.
    problem.targets = problem.sources;
    std::erase_if(*problem.targets, [](const Point& point) { return std::ranges::max(point) < 0.5; });
    check_everywhere(problem);
  }
}

TEST_CASE("clusters in the facing corners of two far boxes raise the degree until the tolerance holds") {
  int repeated = 0;
  // The root's width depends on the count, and only a width of 1 puts corners at these places.
  for (const std::size_t count : {50, 100, 200}) {
    Problem facing{{{0, 0, 0}, {1, 1, 1}}, {0, 0}, Points{}};
    for (const auto& [x, y, z] : bench::make_points("cube", count)) {
      facing.sources.push_back({0.25 - 1e-2 * x, 0.25 - 1e-2 * y, 0.25 - 1e-2 * z});
      facing.charges.push_back(1);
      facing.targets->push_back({0.5 + 1e-2 * x, 0.25 - 1e-2 * y, 0.25 - 1e-2 * z});
    }
    check_everywhere(facing, [&](const Stats& stats) { repeated += stats.passes > 1; });
    if (emulated) continue;
    // Here even the highest degree may fall short, and the direct sum then takes its place.
    const Solution tightest =
        solve(facing, {.gradient = true, .tolerance = 1e-12, .method = "fmm", .device = "cpu"});
    check_promise(facing, Oracle(facing).errors(tightest.field), 1e-12);
  }
  CHECK(repeated > 0);
}

TEST_CASE("the tolerance holds, and check sees the error, where a few targets hold most of the field") {
  for (int seed = 0; seed < static_cast<int>(sized(40, 3)); ++seed) {
    CAPTURE(seed);
    bench::Random random(seed);
    Problem scan{bench::make_points("cube", sized(1500, 500), seed),
                 bench::make_charges(sized(1500, 500), true, seed), Points{}};
    const Point start = random.in_cube();
    for (std::size_t step = 0; step < sized(3000, 1000); ++step) {
      scan.targets->push_back({1 + start[0] + 0.3 * static_cast<double>(step), start[1], start[2]});
    }
    const Oracle oracle(scan, scan.targets->size());
    on_each_device([&](const std::string& device) {
      const double tolerance = seed % 2 == 0 ? 1e-3 : 1e-5;
      Plan plan(Laplace{}, {.gradient = true, .tolerance = tolerance, .method = "fmm", .device = device});
      const Field<double> field = solve(plan, scan).field;
      const Errors errors = oracle.errors(field);
      check_promise(scan, errors, tolerance);
      CHECK(plan.check(field, scan.charges) > std::max(errors.potential, errors.gradient) / 3);
    });
  }
}

TEST_CASE("the direct sum holds the tolerance, with few targets and with many") {
  for (const std::size_t targets : {std::size_t{0}, std::size_t{3}, sized(3000, 300)}) {
    Problem problem = problem_on("clusters", targets == 3 ? sized(100'000, 9000) : sized(3001, 601), false);
    if (targets > 0) problem.targets = bench::make_points("cube", targets, 5);
    const Oracle oracle(problem);
    on_each_device([&](const std::string& device) {
      for (const double tolerance : {1e-3, 1e-8, 1e-12}) {
        const auto [field, stats] =
            solve(problem, {.gradient = true, .tolerance = tolerance, .method = "direct", .device = device});
        check_promise(problem, oracle.errors(field), tolerance);
        CHECK(stats.method == "direct");
      }
    });
  }
}

TEST_CASE("single-precision input gives single-precision results, by either method") {
  Points points = bench::make_points("cube", sized(6000, 800));
  for (Point& point : points) point[1] += 1000;
  const auto sources = in_precision<float>(points);
  std::vector<float> charges;
  for (const double charge : bench::make_charges(points.size(), true)) {
    charges.push_back(static_cast<float>(charge));
  }
  Problem problem{{}, {charges.begin(), charges.end()}};
  for (const auto& [x, y, z] : sources) problem.sources.push_back({x, y, z});
  const Oracle oracle(problem, points.size());

  on_each_device([&](const std::string& device) {
    for (const char* method : {"fmm", "direct"}) {
      for (const double tolerance : {1e-2, 1e-4, 1e-6}) {
        const Field<float> field =
            evaluate(Laplace{}, sources, charges,
                     {.gradient = true, .tolerance = tolerance, .method = method, .device = device});
        check_promise(problem, oracle.errors(field), tolerance);
      }
    }
    // The working precision follows the tolerance, not the positions' type.
    const Field<double> mixed =
        evaluate(Laplace{}, sources, problem.charges, {.tolerance = 1e-7, .method = "fmm", .device = device});
    check_promise(problem, oracle.errors(mixed), 1e-7);
  });
}

TEST_CASE("a few near targets among many distant ones, which hold all of the field, are each right") {
  on_each_device([](const std::string& device) {
    for (std::uint64_t seed = 0; seed < sized(150, 2); ++seed) {
      CAPTURE(seed);
      bench::Random random(seed);
      Problem problem{bench::make_points("cube", sized(1500, 400), seed),
                      bench::make_charges(sized(1500, 400), true, seed), Points{}};
      const Point far = random.on_sphere(500, {});
      const Point near = random.on_sphere(1.5 + 2 * random.uniform(), {0.5, 0.5, 0.5});
      for (int target = 0; target < 400; ++target) {
        problem.targets->push_back(target < 8 ? random.on_sphere(0.2, near) : random.on_sphere(20, far));
      }
      const Oracle oracle(problem);
      for (const double tolerance : {1e-2, 1e-4}) {
        Plan plan(Laplace{}, {.gradient = true, .tolerance = tolerance, .method = "fmm", .device = device});
        Field<double> field = solve(plan, problem).field;
        check_promise(problem, oracle.errors(field), tolerance);
        field.gradient[3 * (seed % 8)] +=
            0.5 * std::hypot(field.gradient[3 * (seed % 8)], field.gradient[3 * (seed % 8) + 1],
                             field.gradient[3 * (seed % 8) + 2]);
        CHECK(plan.check(field, problem.charges, 16) ==
              doctest::Approx(oracle.errors(field).gradient).epsilon(0.02));
      }
    }
  });
}

TEST_CASE("a crystal whose spacing no float holds takes few passes" * doctest::skip(emulated)) {
  constexpr int side = 30;
  Problem crystal;
  for (int ion = 0; ion < side * side * side; ++ion) {
    const int cell[] = {ion % side, ion / side % side, ion / side / side};
    crystal.sources.push_back({0.282 * cell[0], 0.282 * cell[1], 0.282 * cell[2]});
    crystal.charges.push_back((cell[0] + cell[1] + cell[2]) % 2 == 0 ? 1 : -1);
  }
  const Oracle oracle(crystal);
  on_each_device([&](const std::string& device) {
    for (const double tolerance : {1e-4, 1e-5}) {
      const auto [field, stats] =
          solve(crystal, {.gradient = true, .tolerance = tolerance, .device = device});
      check_promise(crystal, oracle.errors(field), tolerance);
      CHECK(stats.method == "fmm");
      CHECK(stats.passes <= 3);
    }
  });
}

TEST_CASE(
    "a neutral molecule, a rock-salt crystal and the inside of a shell hold under the rule for "
    "cancellation") {
  Problem molecule = problem_on("cube", sized(6000, 600));
  bench::Random random(4);
  for (std::size_t atom = 1; atom < molecule.sources.size(); atom += 2) {
    molecule.sources[atom] = random.on_sphere(0.003, molecule.sources[atom - 1]);
    molecule.charges[atom] = -molecule.charges[atom - 1];
  }
  check_everywhere(molecule);
  molecule.targets = bench::make_points("sphere", 500);
  for (Point& target : *molecule.targets) target[0] += 5;
  check_everywhere(molecule);

  Problem crystal = problem_on("lattice", sized(17 * 17 * 17, 9 * 9 * 9));
  for (std::size_t ion = 0; ion < crystal.sources.size(); ++ion) crystal.charges[ion] = ion % 2 == 0 ? 1 : -1;
  check_everywhere(crystal);

  Problem shell = problem_on("sphere", sized(8000, 800), false);
  for (std::size_t index = 0; index < shell.sources.size(); ++index) {
    const double z = 1 - (2 * static_cast<double>(index) + 1) / static_cast<double>(shell.sources.size());
    const double angle = static_cast<double>(index) * 2 * std::numbers::pi / std::numbers::phi;
    shell.sources[index] = {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle),
                            z};
  }
  shell.targets = bench::make_points("cube", sized(3000, 300));
  for (Point& target : *shell.targets) target = {target[0] - 0.5, target[1] - 0.5, target[2] - 0.5};
  check_everywhere(shell);
}

TEST_CASE("check measures what the oracle measures, cancellation and merged copies included") {
  Problem crystal = problem_on("lattice", 9 * 9 * 9);
  for (std::size_t ion = 0; ion < crystal.sources.size(); ++ion) crystal.charges[ion] = ion % 2 == 0 ? 1 : -1;
  Problem cancelling = problem_on("copies", 800);
  for (std::size_t index = 0; index < cancelling.charges.size(); ++index) {
    cancelling.charges[index] = index % 2 == 0 ? 1e-6 : (index % 4 == 1 ? 1 : -1);
  }
  for (const Problem& problem : {problem_on("plummer", 700), crystal, cancelling}) {
    const Oracle oracle(problem);
    on_each_device([&](const std::string& device) {
      Plan plan(Laplace{}, {.gradient = true, .tolerance = 1e-2, .method = "fmm", .device = device});
      Field<double> field = solve(plan, problem).field;
      for (const double spoil : {0.0, 0.5}) {
        field.gradient[7] += spoil;
        const Errors errors = oracle.errors(field);
        const double measured = plan.check(field, problem.charges, problem.sources.size());
        CHECK(measured / std::max(errors.potential, errors.gradient) == doctest::Approx(1).epsilon(1e-4));
      }
      field.potential.assign(field.potential.size(), NAN);
      CHECK(std::isinf(plan.check(field, problem.charges)));
    });
  }
}

}  // namespace
}  // namespace farfield::testing
