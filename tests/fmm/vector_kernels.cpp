// The Stokes, Kelvin and Maxwell kernels, against their textbook formulas.
#include "tests/support/devices.hpp"
#include "tests/support/vector_oracle.hpp"

namespace farfield::testing {
namespace {

VectorProblem forces_on(const Kernel& kernel, const Points& points, bool stresslets = false) {
  const std::size_t numbers = 3 * points.size();
  VectorProblem problem{kernel, points, complex_numbers(numbers, 1)};
  if (stresslets) {
    problem.stresslets = complex_numbers(numbers, 2);
    problem.normals = bench::make_points("sphere", points.size(), 3);
  }
  return problem;
}

Strengths strengths_of(const VectorProblem& problem, std::size_t sets = 1) {
  Strengths strengths(problem.charges, {}, sets);
  strengths.stresslets = problem.stresslets;
  strengths.normals = problem.normals;
  return strengths;
}

/// Returns the last device's stats.
Stats check_vectors(const VectorProblem& problem, Options options) {
  const VectorOracle oracle(problem, 12);
  Stats stats;
  on_each_device([&](const std::string& device) {
    options.device = device;
    Plan plan(problem.kernel, options);
    plan.set_points(problem.sources,
                    problem.targets ? std::optional<Numbers>(*problem.targets) : std::nullopt);
    const Field<Complex> field = plan.evaluate_as<Complex>(strengths_of(problem));
    CHECK(field.gradient.empty() == !options.gradient);
    CHECK(oracle.error(field) <= options.tolerance);
    stats = plan.stats();
    CHECK(stats.method == options.method);
  });
  return stats;
}

constexpr double vector_tolerance = emulated ? 1e-1 : 1e-4;

TEST_CASE("a direct sum of each vector kernel matches its formula") {
  const Points points = bench::make_points("cube", 40);
  for (const Kernel& kernel :
       std::vector<Kernel>{Stokes{3}, Kelvin{2, 0.3}, Kelvin{2, 0}, Kelvin{1, -0.5}, Maxwell{5},
                           Maxwell{{-5, 2}}, Maxwell{{0, 3}}, Maxwell{1e-8}}) {
    CAPTURE(kernel.index());
    for (const bool gradient : {false, true}) {
      const Options options{.gradient = gradient, .tolerance = 1e-10, .method = "direct"};
      check_vectors(forces_on(kernel, points), options);
      if (is_elastic(kernel)) check_vectors(forces_on(kernel, points, true), options);
    }
  }
}

TEST_CASE("the multipole method and the treecode meet the tolerance for each vector kernel") {
  const Points points = bench::make_points("plummer", sized(1500, 150));
  const Points cube = bench::make_points("cube", sized(1500, 150));
  for (const bool gradient : {false, true}) {
    CAPTURE(gradient);
    Options options{.gradient = gradient, .tolerance = vector_tolerance, .method = "fmm"};
    CHECK(check_vectors(forces_on(Stokes{0.5}, points, gradient), options).degree > 0);
    CHECK(check_vectors(forces_on(Maxwell{4}, cube), options).degree > 0);
    VectorProblem stresslets = forces_on(Kelvin{2, 0.3}, cube, true);
    stresslets.charges.clear();
    stresslets.targets = bench::make_points("sphere", sized(500, 100), 4);
    check_vectors(stresslets, options);
  }
  const Options treecode{.tolerance = 1e-1, .method = "treecode"};
  const Points many = bench::make_points("cube", sized(6000, 300));
  check_vectors(forces_on(Kelvin{1, 0.25}, many), treecode);
  check_vectors(forces_on(Maxwell{2}, many), treecode);
  check_vectors(forces_on(Maxwell{{3, 60}}, cube), {.tolerance = emulated ? 1e-1 : 1e-2, .method = "fmm"});
  if (!emulated) check_vectors(forces_on(Stokes{}, cube), {.tolerance = 1e-9, .method = "fmm"});
}

TEST_CASE("vector kernels are right on close pairs, copies, and clouds of any scale and place") {
  const Options options{.tolerance = vector_tolerance, .method = "fmm"};
  const Points cube = bench::make_points("cube", sized(1000, 120));
  const auto moved = [&](const auto& move) {
    Points points = cube;
    for (std::size_t index = 0; index < points.size(); ++index)
      for (double& coordinate : points[index]) coordinate = move(coordinate, index);
    return points;
  };
  Points pairs = cube;
  for (std::size_t index = 1; index < pairs.size(); index += 2) {
    pairs[index] = pairs[index - 1];
    pairs[index][index % 3] += 1e-9;
  }
  const std::vector<Points> clouds = {
      pairs,
      bench::make_points("copies", cube.size()),
      moved([](double x, std::size_t) { return x * 1e30; }),
      moved([](double x, std::size_t) { return x * 1e-30; }),
      moved([](double x, std::size_t) { return x + 1e6; }),
      moved([](double x, std::size_t index) { return index == 1 ? 1e12 : x; }),
      moved([](double x, std::size_t index) { return x + 1e13 * static_cast<double>(index % 3); })};
  for (std::size_t index = 0; index < clouds.size(); ++index) {
    CAPTURE(index);
    const Stats stats = check_vectors(forces_on(Stokes{1e-30}, clouds[index], index % 2 == 1), options);
    CHECK(stats.degree > 0);
  }
  check_vectors(forces_on(Maxwell{3}, pairs),
                {.gradient = true, .tolerance = vector_tolerance, .method = "fmm"});
  check_vectors(forces_on(Maxwell{3e30}, clouds[3]), options);
}

TEST_CASE("the double layer of a constant is -1 inside a sphere, and 0 outside") {
  const std::size_t count = sized(2000, 500);
  VectorProblem layer{Kelvin{3, 0.3}, {}, {}};
  for (std::size_t index = 0; index < count; ++index) {
    const double height = (2 * static_cast<double>(index) + 1) / static_cast<double>(count) - 1;
    layer.sources.push_back(bench::about_z_axis(std::sqrt(1 - height * height),
                                                2.399963229728653 * static_cast<double>(index), height));
    for (const double part : {1, 2, 3})
      layer.stresslets.emplace_back(part * 4 * std::numbers::pi / static_cast<double>(count));
  }
  layer.normals = layer.sources;
  for (const Kernel& kernel : std::vector<Kernel>{Stokes{5}, layer.kernel}) {
    Plan plan(kernel);
    plan.set_points(layer.sources, Points{{0.1, 0.2, -0.3}, {2, 1, 0}});
    const Field<Complex> field = plan.evaluate_as<Complex>(strengths_of(layer));
    for (int axis = 0; axis < 3; ++axis) {
      CHECK(std::abs(field.potential[axis] + (axis + 1.0)) < 1e-2);
      CHECK(std::abs(field.potential[3 + axis]) < 1e-2);
    }
  }
}

TEST_CASE("sets of forces lie end to end, and the check sees an error in any output") {
  const std::size_t count = sized(600, 100);
  constexpr std::size_t sets = 5;
  VectorProblem all = forces_on(Stokes{2}, bench::make_points("cube", count), true);
  VectorProblem last = all;
  all.charges = complex_numbers(3 * count * (sets - 1), 5);
  all.stresslets = std::vector<Complex>(all.charges.size(), 1e40);
  all.charges.insert(all.charges.end(), last.charges.begin(), last.charges.end());
  all.stresslets.insert(all.stresslets.end(), last.stresslets.begin(), last.stresslets.end());
  const VectorOracle oracle(last, 12);
  on_each_device([&](const std::string& device) {
    Plan plan(all.kernel, {.tolerance = emulated ? 1e-1 : 1e-3, .method = "fmm", .device = device});
    Field<Complex> field = plan.set_points(all.sources).evaluate_as<Complex>(strengths_of(all, sets));
    Field<Complex> own{{field.potential.end() - 3 * count, field.potential.end()}, {}};
    own.pressure.assign(field.pressure.end() - count, field.pressure.end());
    CHECK(oracle.error(own) <= plan.options().tolerance);
    CHECK(plan.check(field, strengths_of(all, sets), 16) <= plan.options().tolerance);
    for (Complex& pressure : own.pressure) pressure *= 2;
    CHECK(plan.check(own, strengths_of(last), 16) > 0.5);
    own.pressure.clear();
    CHECK(plan.check(own, strengths_of(last), 16) <= plan.options().tolerance);
  });
}

TEST_CASE("the adjoint of a normwise vector sum is its conjugate transpose") {
  const Points sources = bench::make_points("sphere", sized(800, 100));
  const Points targets = bench::make_points("cube", sized(500, 80));
  const std::vector<Complex> right = complex_numbers(3 * sources.size(), 1);
  const std::vector<Complex> left = complex_numbers(3 * targets.size(), 2);
  const auto dot = [](const std::vector<Complex>& first, const std::vector<Complex>& second) {
    Complex total;
    for (std::size_t index = 0; index < first.size(); ++index)
      total += std::conj(first[index]) * second[index];
    return total;
  };
  for (const Kernel& kernel : std::vector<Kernel>{Kelvin{2, 0.3}, Maxwell{{2, 1}}}) {
    Plan plan(kernel, {.tolerance = 1e-3, .method = "fmm", .device = "cpu", .normwise = true});
    std::vector<Complex> image(left.size());
    plan.set_points(sources, targets).as_operator().evaluate(right, FieldView<Complex>{image});
    const Complex backward = dot(plan.adjoint().evaluate(left).potential, right);
    CHECK(std::abs(dot(left, image) - backward) < 1e-3 * std::sqrt(std::abs(dot(image, image))));
  }
}

TEST_CASE("vector kernels take empty clouds, and refuse bad strengths by name") {
  const Points points = bench::make_points("cube", 4);
  const std::vector<double> units(12, 1);
  CHECK(evaluate(Stokes{}, Points{}, Points{}, points).pressure == std::vector<double>(4));
  CHECK(evaluate(Maxwell{1}, points, units, Points{}).curl.empty());
  CHECK_THROWS_WITH(Plan(Stokes{}, {.hessian = true}), doctest::Contains("hessian"));
  on_each_device([&](const std::string& device) {
    Plan plan(Stokes{}, {.device = device});
    plan.set_points(points);
    CHECK_THROWS_WITH((void)plan.evaluate(std::vector<double>(4)),
                      "charges has 4 numbers; it needs three for each of 4 sources");
    CHECK_THROWS_WITH((void)plan.evaluate_as<double>({units, units}), doctest::Contains("dipoles is given"));
    Strengths strengths(units);
    strengths.stresslets = units;
    CHECK_THROWS_WITH((void)plan.evaluate_as<double>(strengths), doctest::Contains("normals has 0 numbers"));
    std::vector<double> normals = units;
    normals[7] = std::nan("");
    strengths.normals = normals;
    CHECK_THROWS_WITH((void)plan.evaluate_as<double>(strengths), "normals[2] is NaN");
    CHECK_THROWS_WITH((void)Plan(Maxwell{1}).set_points(points).evaluate_as<Complex>(strengths),
                      "stresslets is given, but only Stokes and Kelvin take it");
  });
}

}  // namespace
}  // namespace farfield::testing
