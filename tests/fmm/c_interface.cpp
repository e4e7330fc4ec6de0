// The C interface: its sums against the oracle, and a status for everything that can go wrong.
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>
#include <thread>

#include "farfield/farfield.h"
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

using OptionsHandle = std::unique_ptr<farfield_options, decltype(&farfield_options_destroy)>;
using PlanHandle = std::unique_ptr<farfield_plan, decltype(&farfield_plan_destroy)>;

void require_ok(int status) {
  INFO(std::string(farfield_error_message()));
  REQUIRE(status == FARFIELD_OK);
}

void check_status(int status, int expected, const std::string& words) {
  const std::string message = farfield_error_message();
  CAPTURE(message);
  CAPTURE(words);
  CHECK(status == expected);
  CHECK(message.find(words) != std::string::npos);
}

void check_refused(int status, const std::string& words) { check_status(status, FARFIELD_BAD_INPUT, words); }

OptionsHandle options_for(const std::string& device, double tolerance = 1e-4, const char* method = "fmm") {
  farfield_options* options = nullptr;
  require_ok(farfield_options_create(&options));
  require_ok(farfield_options_set_text(options, "device", device.c_str()));
  require_ok(farfield_options_set_text(options, "method", method));
  require_ok(farfield_options_set_number(options, "tolerance", tolerance));
  return {options, farfield_options_destroy};
}

PlanHandle plan_with(const farfield_options* options, const char* kernel = "laplace") {
  farfield_plan* plan = nullptr;
  require_ok(farfield_plan_create(kernel, options, &plan));
  return {plan, farfield_plan_destroy};
}

double number(const PlanHandle& plan, const char* name) {
  double value = -1;
  require_ok(farfield_stats_number(plan.get(), name, &value));
  return value;
}

std::string text(const PlanHandle& plan, const char* name) {
  const char* value = nullptr;
  require_ok(farfield_stats_text(plan.get(), name, &value));
  return value;
}

/// Rounds the numbers to `T` in place too, so that the oracle sums the same problem.
template <class T>
std::vector<T> rounded(std::vector<double>& numbers) {
  std::vector<T> result(numbers.begin(), numbers.end());
  std::ranges::copy(result, numbers.begin());
  return result;
}

template <class T>
std::vector<T> rounded(Points& points) {
  std::vector<T> result;
  for (const Point& point : points) result.insert(result.end(), point.begin(), point.end());
  for (std::size_t i = 0; i < result.size(); ++i) points[i / 3][i % 3] = result[i];
  return result;
}

/// The functions of one precision.
template <class T>
struct Functions {
  static constexpr auto sum = farfield_sum;
  static constexpr auto set_points = farfield_set_points;
  static constexpr auto evaluate = farfield_evaluate;
  static constexpr auto check = farfield_check;
};

template <>
struct Functions<float> {
  static constexpr auto sum = farfield_sum_float;
  static constexpr auto set_points = farfield_set_points_float;
  static constexpr auto evaluate = farfield_evaluate_float;
  static constexpr auto check = farfield_check_float;
};

constexpr double line[] = {0, 0, 0, 1, 0, 0, 10, 0, 0};
constexpr double ones[] = {1, 1, 1};

void check_line(const double* potential) {
  const double expected[] = {1.1, 10.0 / 9, 19.0 / 90};
  for (int i = 0; i < 3; ++i) CHECK(4 * std::numbers::pi * potential[i] == doctest::Approx(expected[i]));
}

TEST_CASE_TEMPLATE("a sum from C meets its tolerance at separate targets", T, double, float) {
  constexpr std::size_t n = sized(3000, 400);
  constexpr std::size_t m = sized(1000, 150);
  Problem problem = problem_on("cube", n);
  Points& target_points = problem.targets.emplace(bench::make_points("sphere", m));
  const auto sources = rounded<T>(problem.sources);
  const auto charges = rounded<T>(problem.charges);
  const auto targets = rounded<T>(target_points);
  const Oracle oracle(problem, 200);
  on_each_device([&](const std::string& device) {
    Field<T> field{std::vector<T>(m), std::vector<T>(3 * m)};
    require_ok(Functions<T>::sum("laplace", options_for(device).get(), n, sources.data(), charges.data(), m,
                                 targets.data(), field.potential.data(), field.gradient.data()));
    check_promise(problem, oracle.errors(field), 1e-4);
  });
}

TEST_CASE_TEMPLATE("a plan from C meets its tolerance, and measures a known error", T, double, float) {
  constexpr std::size_t n = sized(3000, 400);
  Problem problem = problem_on("cube", n, false);
  const auto sources = rounded<T>(problem.sources);
  const auto charges = rounded<T>(problem.charges);
  const Oracle oracle(problem, 200);
  on_each_device([&](const std::string& device) {
    OptionsHandle options = options_for(device);
    require_ok(farfield_options_set_number(options.get(), "gradient", 1));
    const PlanHandle plan = plan_with(options.get());
    options.reset();
    Field<T> field{std::vector<T>(n), std::vector<T>(3 * n)};
    T* const potential = field.potential.data();
    T* const gradient = field.gradient.data();
    require_ok(Functions<T>::set_points(plan.get(), n, sources.data(), n, nullptr));
    require_ok(Functions<T>::evaluate(plan.get(), n, charges.data(), n, potential, gradient));
    check_promise(problem, oracle.errors(field), 1e-4);

    for (T& value : field.potential) value *= T(1.125);
    double error = 0;
    require_ok(Functions<T>::check(plan.get(), n, charges.data(), n, potential, gradient, 64, &error));
    CHECK(error == doctest::Approx(0.125).epsilon(0.01));
  });
}

TEST_CASE_TEMPLATE("a step from C sums sets of complex charges and dipoles, with Hessians", T, double,
                   float) {
  using Number = std::complex<T>;
  constexpr std::size_t n = sized(600, 150);
  constexpr std::size_t m = 50;
  Problem problem = problem_on("cube", n);
  problem.kernel = Helmholtz{{3, 0.5}};
  const auto sources = rounded<T>(problem.sources);
  const auto targets = rounded<T>(problem.targets.emplace(bench::make_points("cube", m, 7)));
  const std::vector<double> parts = bench::make_charges(16 * n, true);
  std::vector<Number> strengths;
  for (std::size_t i = 0; i < parts.size(); i += 2) strengths.emplace_back(parts[i], parts[i + 1]);
  const std::span<const Number> charges = std::span(strengths).first(2 * n);
  const std::span<const Number> dipoles = std::span(strengths).last(6 * n);
  problem.complex_charges.assign(charges.begin() + n, charges.end());
  problem.dipoles.assign(dipoles.begin() + 3 * n, dipoles.end());
  const Oracle second_set(problem, m, true);

  on_each_device([&](const std::string& device) {
    const OptionsHandle options = options_for(device, 1e-3);
    for (const auto& [name, value] :
         {std::pair{"k", 3.0}, {"k_imaginary", 0.5}, {"gradient", 1}, {"hessian", 1}}) {
      require_ok(farfield_options_set_number(options.get(), name, value));
    }
    const PlanHandle plan = plan_with(options.get(), "helmholtz");
    Field<Number> field{std::vector<Number>(2 * m), std::vector<Number>(6 * m), std::vector<Number>(18 * m)};
    constexpr bool single = std::same_as<T, float>;
    constexpr int complex_type = single ? FARFIELD_COMPLEX_FLOAT : FARFIELD_COMPLEX_DOUBLE;
    const farfield_arrays arrays{n,
                                 m,
                                 2,
                                 sources.data(),
                                 targets.data(),
                                 charges.data(),
                                 dipoles.data(),
                                 field.potential.data(),
                                 field.gradient.data(),
                                 field.hessian.data(),
                                 single ? FARFIELD_FLOAT : FARFIELD_DOUBLE,
                                 complex_type,
                                 complex_type,
                                 nullptr,
                                 nullptr,
                                 nullptr,
                                 nullptr};
    require_ok(farfield_evaluate_arrays(plan.get(), &arrays));
    double error = 1;
    require_ok(farfield_check_arrays(plan.get(), &arrays, m, &error));
    CHECK(error <= 1e-3);
    for (auto* output : {&field.potential, &field.gradient, &field.hessian}) {
      output->erase(output->begin(), output->begin() + std::ssize(*output) / 2);
    }
    const Errors errors = second_set.errors(field);
    CHECK(std::max({errors.potential, errors.gradient, errors.hessian}) <= 1e-3);
  });
}

TEST_CASE("from C, a screened charge has its closed form, and a kernel needs its parameter") {
  const OptionsHandle options = options_for("cpu", 1e-9, "auto");
  const auto sum = [&](const char* kernel, double* potential) {
    return farfield_sum(kernel, options.get(), 1, line, ones, 1, line + 3, potential, nullptr);
  };
  double potential = 0;
  check_refused(sum("yukawa", &potential), R"(needs the numeric option "kappa")");
  check_refused(sum("helmholtz", &potential), R"(needs the numeric option "k")");
  require_ok(farfield_options_set_number(options.get(), "kappa", 2));
  require_ok(farfield_options_set_number(options.get(), "k", 2));
  require_ok(sum("yukawa", &potential));
  CHECK(4 * std::numbers::pi * potential == doctest::Approx(std::exp(-2)));
  check_refused(sum("helmholtz", &potential), "potential is real");
  require_ok(farfield_options_set_number(options.get(), "softening", 0.75));
  require_ok(farfield_options_set_number(options.get(), "G", 5));
  require_ok(sum("gravity", &potential));
  CHECK(potential == doctest::Approx(-4));
  require_ok(farfield_options_set_text(options.get(), "shape", "cubic"));
  check_refused(sum("gravity", &potential), "spline");
}

TEST_CASE("from C, dipoles alone have their closed form on the plan's points, and bad arrays are refused") {
  const PlanHandle plan = plan_with(nullptr);
  require_ok(farfield_set_points(plan.get(), 3, line, 3, nullptr));
  const double dipoles[9] = {2};
  double out[27] = {};
  farfield_arrays good{};
  good.source_count = good.target_count = 3;
  good.sets = 1;
  good.dipoles = dipoles;
  good.potential = out;
  const auto with = [&](auto member, auto value) {
    farfield_arrays arrays = good;
    arrays.*member = value;
    return farfield_evaluate_arrays(plan.get(), &arrays);
  };
  check_refused(farfield_evaluate_arrays(plan.get(), nullptr), "arrays is a null pointer");
  check_refused(with(&farfield_arrays::sets, 0), "sets is 0");
  check_refused(with(&farfield_arrays::source_count, 2), "dipoles has 6 numbers");
  check_refused(with(&farfield_arrays::targets, line), "sources is a null pointer");
  check_refused(with(&farfield_arrays::dipoles, nullptr), "charges is a null pointer");
  check_refused(with(&farfield_arrays::hessian, out), "hessian is given");
  check_refused(with(&farfield_arrays::field_type, 4), "the type of potential is 4");
  require_ok(farfield_evaluate_arrays(plan.get(), &good));
  CHECK(4 * std::numbers::pi * out[2] == doctest::Approx(0.02));
}

TEST_CASE("from C, a force, a stresslet and a current have their closed forms") {
  constexpr double pi = std::numbers::pi;
  const double origin[3] = {};
  const double along[] = {1, 0, 0};
  const double across[] = {0, 1, 0};
  double vector[3] = {};
  const OptionsHandle options = options_for("cpu", 1e-9, "auto");
  const auto sum = [&](const char* kernel) {
    return farfield_sum(kernel, options.get(), 1, origin, across, 1, along, vector, nullptr);
  };
  require_ok(farfield_options_set_number(options.get(), "viscosity", 2));
  require_ok(sum("stokes"));
  CHECK(16 * pi * vector[1] == doctest::Approx(1));
  require_ok(farfield_options_set_number(options.get(), "shear_modulus", 3));
  check_refused(sum("kelvin"), "poisson_ratio");
  require_ok(farfield_options_set_number(options.get(), "poisson_ratio", 0.25));
  require_ok(sum("kelvin"));
  CHECK(18 * pi * vector[1] == doctest::Approx(1));

  double pressure = 0;
  farfield_arrays arrays{};
  arrays.source_count = arrays.target_count = arrays.sets = 1;
  arrays.sources = origin;
  arrays.targets = arrays.stresslets = arrays.normals = along;
  arrays.potential = vector;
  arrays.pressure = &pressure;
  require_ok(farfield_evaluate_arrays(plan_with(options.get(), "stokes").get(), &arrays));
  CHECK(4 * pi * vector[0] == doctest::Approx(3));
  CHECK(pi * pressure == doctest::Approx(2));

  Complex field[3];
  Complex curl[3];
  require_ok(farfield_options_set_number(options.get(), "k", 2));
  const PlanHandle light = plan_with(options.get(), "maxwell");
  arrays.stresslets = arrays.normals = nullptr;
  arrays.charges = across;
  arrays.potential = field;
  arrays.curl = curl;
  arrays.field_type = FARFIELD_COMPLEX_DOUBLE;
  check_refused(farfield_evaluate_arrays(light.get(), &arrays), "pressure is given");
  arrays.pressure = nullptr;
  require_ok(farfield_evaluate_arrays(light.get(), &arrays));
  CHECK(std::abs(4 * pi * curl[2] - Complex(-1, 2) * std::exp(Complex(0, 2))) < 1e-9);
}

TEST_CASE("options and statistics by name are those of C++") {
  constexpr std::size_t n = sized(3000, 400);
  Problem problem = problem_on("cube", n);
  const auto sources = rounded<double>(problem.sources);
  on_each_device([&](const std::string& device) {
    const Stats stats =
        solve(problem,
              {.tolerance = 1e-4, .method = "fmm", .device = device, .threads = 3, .overrides = {5, 20}})
            .stats;
    const OptionsHandle options = options_for(device);
    require_ok(farfield_options_set_number(options.get(), "threads", 3));
    require_ok(farfield_options_set_number(options.get(), "degree", 5));
    require_ok(farfield_options_set_number(options.get(), "leaf_size", 20));
    const PlanHandle plan = plan_with(options.get());
    std::vector<double> potential(n);
    require_ok(farfield_set_points(plan.get(), n, sources.data(), n, nullptr));
    require_ok(farfield_evaluate(plan.get(), n, problem.charges.data(), n, potential.data(), nullptr));
    CHECK(number(plan, "threads") == 3);
    CHECK(number(plan, "degree") == 5);
    CHECK(number(plan, "passes") == 1);
    CHECK(number(plan, "levels") == stats.levels);
    CHECK(number(plan, "boxes") == stats.boxes);
    CHECK(number(plan, "leaves") == stats.leaves);
    CHECK(number(plan, "bytes") == stats.bytes);
    double seconds = 0;
    for (const Phase& phase : stats.seconds) seconds += number(plan, ("seconds." + phase.name).c_str());
    CHECK(number(plan, "seconds") == doctest::Approx(seconds));
    CHECK(text(plan, "method") == "fmm");
    CHECK(text(plan, "device") == stats.device);
    CHECK(text(plan, "instruction_set") == stats.instruction_set);
    CHECK(text(plan, "precision") == stats.precision);
  });
  CHECK(farfield_version() == version());
}

TEST_CASE("from C, null stands for the default options and for an empty array") {
  double potential[] = {7, 7, 7};
  require_ok(farfield_sum("laplace", nullptr, 3, line, ones, 0, line, nullptr, nullptr));
  require_ok(farfield_sum("laplace", nullptr, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr));
  require_ok(farfield_sum("laplace", nullptr, 0, nullptr, nullptr, 3, line, potential, nullptr));
  CHECK(std::ranges::count(potential, 0.0) == 3);
  require_ok(farfield_sum("laplace", nullptr, 3, line, ones, 3, nullptr, potential, nullptr));
  check_line(potential);
  farfield_plan_destroy(nullptr);
  farfield_options_destroy(nullptr);
}

TEST_CASE("from C, bad counts and null arrays are refused by name, and the plan keeps its points") {
  const PlanHandle handle = plan_with(nullptr);
  farfield_plan* const plan = handle.get();
  double out[9] = {};
  double error = 0;
  check_refused(farfield_evaluate(plan, 3, ones, 3, out, nullptr), "no points");
  require_ok(farfield_set_points(plan, 3, line, 3, nullptr));

  // Three times the fourth is 2, in 64 bits.
  for (const std::int64_t count :
       {std::int64_t{-1}, INT64_MIN, INT64_MAX, 0x5555555555555556, 1'000'000'001L}) {
    const std::string is = " is " + std::to_string(count);
    check_refused(farfield_set_points(plan, count, line, 3, line), "source_count" + is);
    check_refused(farfield_set_points(plan, 3, line, count, line), "target_count" + is);
    check_refused(farfield_evaluate(plan, count, ones, 3, out, nullptr), "source_count" + is);
    check_refused(farfield_check(plan, 3, ones, 3, out, nullptr, count, &error), "samples" + is);
    check_refused(farfield_sum("laplace", nullptr, 3, line, ones, count, line, out, out),
                  "target_count" + is);
  }
  check_refused(farfield_set_points(plan, 3, line, 0, nullptr), "so it must be 3");
  check_refused(farfield_set_points(plan, 3, nullptr, 3, nullptr), "sources is a null pointer");
  check_refused(farfield_evaluate(plan, 3, nullptr, 3, out, nullptr), "charges is a null pointer");
  check_refused(farfield_evaluate(plan, 3, ones, 3, nullptr, nullptr), "potential is a null pointer");
  check_refused(farfield_evaluate(plan, 2, ones, 3, out, nullptr), "charges has 2 numbers");
  check_refused(farfield_evaluate(plan, 3, ones, 2, out, nullptr), "potential has 2 numbers");
  check_refused(farfield_evaluate(plan, 3, ones, 3, out, out), "gradient is given");
  check_refused(farfield_check(plan, 3, ones, 3, out, nullptr, 8, nullptr), "error is a null pointer");
  const double bad[] = {1, std::nan(""), 1};
  check_refused(farfield_evaluate(plan, 3, bad, 3, out, nullptr), "charges[1] is NaN");

  require_ok(farfield_evaluate(plan, 3, ones, 3, out, nullptr));
  check_line(out);
}

TEST_CASE("from C, null handles and bad names or values are refused by name") {
  const OptionsHandle handle = options_for("cpu");
  farfield_options* const options = handle.get();
  double value = 0;
  const char* words = nullptr;
  check_refused(farfield_options_create(nullptr), "options is a null pointer");
  check_refused(farfield_options_set_number(nullptr, "threads", 1), "options is a null pointer");
  check_refused(farfield_options_set_stop(nullptr, nullptr, nullptr), "options is a null pointer");
  check_refused(farfield_options_set_number(options, nullptr, 1), "name is a null pointer");
  check_refused(farfield_options_set_text(options, "device", nullptr), "value is a null pointer");
  check_refused(farfield_options_set_number(options, "tolerence", 1), R"("tolerence"; use "tolerance")");
  check_refused(farfield_options_set_text(options, "threads", "2"), R"(unknown text option "threads")");
  check_refused(farfield_options_set_number(options, "gradient", 2), "must be 0 or 1");
  for (const double threads : {1.5, 1e30, std::nan(""), std::numeric_limits<double>::infinity()}) {
    check_refused(farfield_options_set_number(options, "threads", threads), "must be a whole number");
  }
  check_refused(farfield_plan_create("laplace", options, nullptr), "plan is a null pointer");
  check_refused(farfield_set_points(nullptr, 3, line, 3, nullptr), "plan is a null pointer");
  check_refused(farfield_evaluate(nullptr, 1, ones, 1, &value, nullptr), "plan is a null pointer");
  check_refused(farfield_check(nullptr, 1, ones, 1, ones, nullptr, 1, &value), "plan is a null pointer");
  check_refused(farfield_stats_number(nullptr, "bytes", &value), "plan is a null pointer");
  check_refused(farfield_stats_text(nullptr, "device", &words), "plan is a null pointer");

  require_ok(farfield_options_set_number(options, "gradient", 1));
  const PlanHandle plan = plan_with(options);
  require_ok(farfield_set_points(plan.get(), 1, line, 1, nullptr));
  check_refused(farfield_evaluate(plan.get(), 1, ones, 1, &value, nullptr), "gradient is a null pointer");
  check_refused(farfield_stats_number(plan.get(), "bytes", nullptr), "value is a null pointer");
  check_refused(farfield_stats_number(plan.get(), "depth", &value), R"(unknown numeric statistic "depth")");

  farfield_plan* made = plan.get();
  check_refused(farfield_plan_create(nullptr, options, &made), "kernel is a null pointer");
  CHECK(made == nullptr);
  check_refused(farfield_plan_create("laplas", options, &made), R"("laplas"; use "laplace")");
  check_refused(farfield_plan_create("laplace", options_for("cpu", 0).get(), &made), "tolerance is 0");
}

TEST_CASE("from C, an overflow and a stop each have their status, and the plan works afterwards") {
  constexpr std::size_t n = sized(3000, 400);
  Problem problem = problem_on("cube", n);
  const auto sources = rounded<double>(problem.sources);
  on_each_device([&](const std::string& device) {
    const OptionsHandle options = options_for(device);
    const float close[] = {0, 0, 0, 1e-10F, 0, 0};
    const float huge[] = {1e35F, 1e35F};
    float overflowed[2];
    check_status(
        farfield_sum_float("laplace", options.get(), 2, close, huge, 2, nullptr, overflowed, nullptr),
        FARFIELD_OUT_OF_RANGE, "overflows single precision");

    int stop = 0;
    require_ok(
        farfield_options_set_stop(options.get(), [](void* flag) { return *static_cast<int*>(flag); }, &stop));
    const PlanHandle plan = plan_with(options.get());
    Field<double> field{std::vector<double>(n), {}};
    const auto run = [&] {
      return farfield_evaluate(plan.get(), n, problem.charges.data(), n, field.potential.data(), nullptr);
    };
    require_ok(farfield_set_points(plan.get(), n, sources.data(), n, nullptr));
    stop = 1;
    check_status(run(), FARFIELD_INTERRUPTED, "stopped");
    stop = 0;
    require_ok(run());
    CHECK(Oracle(problem, 200).errors(field).potential <= 1e-4);
  });
}

TEST_CASE("from C, a sum that cannot fit has its status before any array is read") {
  const OptionsHandle options = options_for("cpu", 1e-12);
  const Estimate estimate =
      Plan(Laplace{}, {.tolerance = 1e-12, .method = "fmm", .device = "cpu"}).estimate(max_points);
  if (estimate.bytes <= describe_devices().front().bytes) return;
  check_status(farfield_set_points(plan_with(options.get()).get(), max_points, line, max_points, nullptr),
               FARFIELD_OUT_OF_MEMORY, std::to_string(estimate.bytes) + " bytes");
}

TEST_CASE("each thread has its own C error message") {
  const int status = farfield_options_create(nullptr);
  std::thread([] {
    CHECK(std::string(farfield_error_message()).empty());
    check_refused(farfield_plan_create("laplace", nullptr, nullptr), "plan is a null pointer");
  }).join();
  check_refused(status, "options is a null pointer");
}

TEST_CASE("text is copied as Fortran assigns it") {
  const auto copied = [](const char* words, int length) {
    std::string string = "######";
    farfield_copy_text(words, string.data(), length);
    return string;
  };
  CHECK(copied("cpu", 5) == "cpu  #");
  CHECK(copied("direct", 3) == "dir###");
  CHECK(copied(nullptr, 2) == "  ####");
  CHECK(copied("cpu", -1) == "######");
}

}  // namespace
}  // namespace farfield::testing
