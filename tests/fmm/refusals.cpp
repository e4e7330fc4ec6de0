// Bad input is refused by name and index, and the plan goes on working.
#include <cmath>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

/// The message of the `Error` that `call` throws.
template <class Error = std::invalid_argument, class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

std::string refusal_of(const Options& options) {
  return refusal([&] { const Plan plan(Laplace{}, options); });
}

/// So many numbers, of which none may be read.
Numbers unreadable(std::size_t size) {
  static const double only = 0;
  Numbers numbers;
  numbers.data = &only;
  numbers.size = size;
  return numbers;
}

TEST_CASE("options outside their range are refused when the plan is made") {
  for (const double tolerance : {0.0, 1e-17, -1e-3, 0.5, std::nan(""), HUGE_VAL}) {
    CHECK(refusal_of({.tolerance = tolerance}).ends_with("it must be from 1e-12 to 1e-1"));
  }
  CHECK(refusal_of({.method = "quick"}).starts_with("unknown method \"quick\""));
  CHECK(refusal_of({.device = "gpu"}).starts_with("unknown device \"gpu\""));
  CHECK(refusal_of({.device = "cuda:99"}).starts_with("device \"cuda:99\" is not available"));
  CHECK(refusal_of({.device = "cpu:mmx"}).ends_with("baseline"));
  CHECK(refusal_of({.threads = -1}).starts_with("threads is -1"));
  CHECK(refusal_of({.threads = 1'000'000}).starts_with("threads is 1000000"));
}

TEST_CASE("bad arrays are refused by name and first index, and the earlier points stay in place") {
  const Problem good = problem_on("cube", 1100);
  on_each_device([&](const std::string& device) {
    Plan plan(Laplace{}, {.tolerance = 1e-2, .method = "fmm", .device = device});
    CHECK(refusal([&] { (void)plan.evaluate(good.charges); }) ==
          "the plan has no points; call set_points first");
    const Field<double> before = solve(plan, good).field;

    Points bad = bench::make_points("cube", 30'000);
    bad[29'000][0] = HUGE_VAL;
    bad[1041][2] = NAN;
    CHECK(refusal([&] { plan.set_points(bad); }) == "sources[1041] is NaN");
    bad[1041][2] = -1e305;
    CHECK(refusal([&] { plan.set_points(bad); }) ==
          "sources[1041] holds -1e+305, beyond the limit of 1e+300");
    bad[1041][2] = 0;
    CHECK(refusal([&] { plan.set_points(good.sources, bad); }) == "targets[29000] is infinite");
    CHECK(refusal([&] { plan.set_points(good.charges); }) ==
          "sources has 1100 numbers; it needs three for each point");

    std::vector<float> charges(1100, 1);
    charges[7] = charges[900] = -HUGE_VALF;
    CHECK(refusal([&] { (void)plan.evaluate(charges); }) == "charges[7] is infinite");
    charges.pop_back();
    CHECK(refusal([&] { (void)plan.evaluate(charges); }) ==
          "charges has 1099 numbers, but there are 1100 sources");
    std::vector<double> room(1100);
    CHECK(refusal([&] { plan.evaluate(good.charges, FieldView<double>{std::span(room).first(5)}); }) ==
          "potential has 5 numbers, but there are 1100 targets");
    CHECK(refusal([&] {
            plan.evaluate(good.charges, FieldView<double>{room, room});
          }).starts_with("gradient is given"));
    CHECK(refusal([&] { (void)plan.check(before, good.charges, 0); }).starts_with("samples is 0"));

    CHECK(plan.evaluate(good.charges).potential == before.potential);
  });
}

TEST_CASE("a tolerance beyond single-precision results is refused, as is a result outside their range") {
  on_each_device([](const std::string& device) {
    const std::vector<float> pair = {0, 0, 0, 1e-15F, 0, 0};
    const auto sum = [&](float charge, double tolerance) {
      (void)evaluate(Laplace{}, pair, std::vector{charge, charge},
                     {.gradient = true, .tolerance = tolerance, .device = device});
    };
    CHECK(refusal([&] {
            sum(1, 1e-7);
          }).starts_with("tolerance is 1e-07, but single-precision results hold only 1e-6"));
    CHECK(refusal<std::range_error>([&] {
            sum(1e20F, 1e-3);
          }).starts_with("gradient[0] overflows single precision"));

    const std::vector<float> distant = {0, 0, 0, 1e30F, 0, 0};
    CHECK(refusal<std::range_error>([&] {
            (void)evaluate(Laplace{}, distant, std::vector{1e-20F, 1e-20F}, {.device = device});
          }).starts_with("the potential is too small"));
    for (const char* method : {"fmm", "direct"}) {
      const Problem close{{{0, 0, 0}, {1e-170, 0, 0}, {1, 1, 1}}, {1, 1, 1}};
      CHECK(refusal<std::range_error>([&] {
              solve(close, {.gradient = true, .method = method, .device = device});
            }).find("[0] overflows double precision") != std::string::npos);
    }
  });
}

TEST_CASE("points that span more decades than the tree has levels are refused") {
  Problem problem = problem_on("cube", 200);
  for (Point& point : problem.sources) point = {point[0] * 1e-70, point[1] * 1e-70, point[2] * 1e-70};
  problem.sources[0] = {1, 1, 1};
  const Problem good = problem_on("cube", 200);
  on_each_device([&](const std::string& device) {
    Plan plan(Laplace{}, {.tolerance = 1e-2, .method = "fmm", .device = device});
    solve(plan, good);
    CHECK(refusal([&] {
            plan.set_points(problem.sources);
          }).starts_with("the points span more than 60 decades"));
    CHECK_FALSE(plan.has_points());
    CHECK(plan.stats().leaves == 0);
    CHECK(Oracle(good).errors(solve(plan, good).field).potential <= 1e-2);
  });
}

TEST_CASE("more points or bytes than the limit are refused before any is read") {
  on_each_device([](const std::string& device) {
    Plan plan(Laplace{}, {.gradient = true, .tolerance = 1e-12, .device = device});
    CHECK(refusal([&] { plan.set_points(unreadable(3 * (max_points + 1))); }) ==
          "sources has 1000000001 points; the limit is 1000000000");

    const std::size_t needed = plan.estimate(max_points, max_points).bytes;
    const std::vector<DeviceInfo> present = describe_devices();
    if (std::ranges::any_of(present, [&](const DeviceInfo& info) { return info.bytes >= needed; })) return;
    const Numbers most = unreadable(3 * max_points);
    CHECK(refusal<MemoryError>([&] {
            plan.set_points(most, most);
          }).starts_with("the sum needs " + std::to_string(needed) + " bytes"));
  });
}

}  // namespace
}  // namespace farfield::testing
