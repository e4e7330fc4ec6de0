// Dipoles, Hessians and the adjoint, for every kernel.
#include <numeric>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

const std::vector<Kernel> kernels = {Laplace{}, Helmholtz{{-4, 0.5}}, Yukawa{3}};

TEST_CASE("the tolerance holds for each kernel, source type and output") {
  int turn = 0;
  for (const Kernel& kernel : kernels) {
    for (const int sources : {1, 2, 3}) {
      for (const int order : {0, 1, 2}) {
        CAPTURE(kernel.index());
        CAPTURE(sources);
        CAPTURE(order);
        const std::size_t count = sized(1500, 200);
        Problem problem{bench::make_points(++turn % 2 == 0 ? "cube" : "sphere", count), {}, {}, kernel};
        if ((sources & 1) != 0) problem.complex_charges = complex_numbers(count, 1);
        if ((sources & 2) != 0) problem.dipoles = complex_numbers(3 * count, 2);
        if (turn % 4 == 0) problem.targets = bench::make_points("cube", count / 2, 3);
        Options options{.gradient = order > 0,
                        .hessian = order > 1,
                        .tolerance = turn % 5 < 2 ? 1e-2 : 1e-4,
                        .method = "fmm"};
        if (emulated) options.tolerance = 1e-1;
        CHECK(check_complex(problem, options, 32).method == "fmm");
        problem.sources.resize(60);
        problem.complex_charges.resize(std::min<std::size_t>(problem.complex_charges.size(), 60));
        problem.dipoles.resize(std::min<std::size_t>(problem.dipoles.size(), 180));
        options.method = "direct";
        options.tolerance = 1e-12;
        check_complex(problem, options, 32);
      }
    }
  }
}

TEST_CASE("dipoles and Hessians are right among copies, close pairs and nested clusters") {
  for (const char* distribution : {"copies", "nested", "outlier"}) {
    CAPTURE(distribution);
    Problem problem = problem_on(distribution, sized(3000, 300));
    problem.sources[1] = problem.sources[0];
    problem.sources[1][0] += 1e-9;
    problem.dipoles = complex_numbers(3 * problem.sources.size(), 2);
    check_complex(problem,
                  {.gradient = true, .hessian = true, .tolerance = emulated ? 1e-2 : 1e-7, .method = "fmm"});
  }
}

TEST_CASE("dipoles normal to a nearly flat sheet meet the tolerance, although each term all but vanishes") {
  Problem problem{bench::make_points("cube", sized(3000, 300)), {}};
  for (auto& [x, y, z] : problem.sources) {
    z = 1e-3 * (x * x + y * y);
    problem.dipoles.insert(problem.dipoles.end(), {-2e-3 * x, -2e-3 * y, 1});
  }
  for (const char* method : {"fmm", "auto"})
    check_complex(problem, {.tolerance = emulated ? 1e-1 : 1e-3, .method = method});
}

TEST_CASE("a tiny cluster of targets beside the sources gets its Hessian without a high degree" *
          doctest::skip(emulated)) {
  Problem problem = problem_on("cube", sized(1000, 200));
  problem.kernel = Helmholtz{{2, 3}};
  problem.targets = problem.sources;
  for (Point& point : *problem.targets) point = {1.5 + 1e-4 * point[0], 1e-4 * point[1], 1e-4 * point[2]};
  CHECK(check_complex(problem, {.hessian = true, .tolerance = 1e-1, .method = "fmm"}).degree < 12);
}

TEST_CASE("an earlier sum of dipoles changes no bit of the next") {
  const Points points = bench::make_points("plummer", sized(20'000, 300));
  const std::vector<Complex> dipoles = complex_numbers(3 * points.size(), 2);
  on_each_device([&](const std::string& device) {
    Plan plan(Laplace{}, {.tolerance = 1e-2, .method = "fmm", .device = device});
    const std::vector<Complex> first = plan.set_points(points).evaluate_as<Complex>({{}, dipoles}).potential;
    CHECK(plan.set_points(points).evaluate_as<Complex>({{}, dipoles}).potential == first);
  });
}

double relative_difference(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  double difference = 0;
  double size = 0;
  for (std::size_t index = 0; index < a.size(); ++index) {
    difference += std::norm(a[index] - b[index]);
    size += std::norm(b[index]);
  }
  return std::sqrt(difference / size);
}

TEST_CASE("gradients, Hessians and dipoles match finite differences" * doctest::skip(emulated)) {
  constexpr double step = 1e-4;
  constexpr std::size_t count = 600;
  const Options options{.gradient = true, .hessian = true, .tolerance = 1e-4, .method = "fmm"};
  const Options exact{.gradient = true, .tolerance = 1e-12, .method = "direct"};
  for (const Kernel& kernel : kernels) {
    Problem problem{bench::make_points("cube", count),
                    {},
                    bench::make_points("cube", count, 2),
                    kernel,
                    complex_numbers(count, 1)};
    for (Point& point : *problem.targets) point[2] += 1.2;
    const auto difference = [&](bool of_targets, int axis, auto output) {
      std::vector<Complex> slopes;
      for (const double sign : {1, -1}) {
        Problem moved = problem;
        for (Point& point : of_targets ? *moved.targets : moved.sources) point[axis] += sign * step;
        const std::vector<Complex> values = solve_complex(moved, exact).first.*output;
        slopes.resize(values.size());
        for (std::size_t index = 0; index < values.size(); ++index)
          slopes[index] += values[index] * (sign / (2 * step));
      }
      return slopes;
    };
    const Field<Complex> field = solve_complex(problem, options).first;
    for (int axis = 0; axis < 3; ++axis) {
      const auto along = [&](const std::vector<Complex>& values) {
        std::vector<Complex> some;
        for (std::size_t index = axis; index < values.size(); index += 3) some.push_back(values[index]);
        return some;
      };
      CHECK(relative_difference(along(field.gradient), difference(true, axis, &Field<Complex>::potential)) <
            1e-4);
      CHECK(relative_difference(along(field.hessian), difference(true, axis, &Field<Complex>::gradient)) <
            1e-4);
    }
    Problem dipoles{problem.sources, {}, problem.targets, kernel, {}, std::vector<Complex>(3 * count)};
    for (std::size_t source = 0; source < count; ++source)
      dipoles.dipoles[3 * source + 1] = problem.complex_charges[source];
    CHECK(relative_difference(solve_complex(dipoles, options).first.potential,
                              difference(false, 1, &Field<Complex>::potential)) < 1e-4);
  }
}

Complex inner(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), Complex{}, std::plus(),
                               [](Complex x, Complex y) { return std::conj(x) * y; });
}

TEST_CASE("the adjoint passes the dot-product test, for charges and dipoles") {
  const std::size_t count = sized(1200, 200);
  const std::vector<Complex> charges = complex_numbers(count, 1);
  const std::vector<Complex> dipoles = complex_numbers(3 * count, 2);
  const std::vector<Complex> weights = complex_numbers(count / 2, 3);
  const double tolerance = emulated ? 1e-2 : 1e-5;
  for (const Kernel& kernel : kernels) {
    on_each_device([&](const std::string& device) {
      Plan plan(kernel, {.tolerance = tolerance, .method = "fmm", .device = device});
      plan.set_points(bench::make_points("cube", count), bench::make_points("sphere", count / 2, 2));
      const std::vector<Complex> forth = plan.evaluate_as<Complex>({charges, dipoles}).potential;
      const Field<Complex> back = plan.adjoint(true).evaluate(weights);
      const Complex left = inner(weights, forth);
      CHECK(std::abs(left - inner(back.potential, charges) - inner(back.gradient, dipoles)) <
            10 * tolerance * std::abs(left));
    });
  }
}

}  // namespace
}  // namespace farfield::testing
