// A plan over its life: reuse, repeatability, threads and stopping.
#include <cfenv>
#include <future>
#include <thread>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

bool same_bits(const Field<double>& a, const Field<double>& b) {
  return a.potential == b.potential && a.gradient == b.gradient;
}

TEST_CASE("a plan given ten times more points, then fewer, gives the bits of a new plan each time") {
  on_each_device([](const std::string& device) {
    const Options options{.gradient = true, .tolerance = 1e-3, .method = "fmm", .device = device};
    Plan plan(Laplace{}, options);
    const std::size_t count = sized(4000, 200);
    for (const Problem& problem :
         {problem_on("cube", count), problem_on("plummer", 10 * count), problem_on("nested", 10 * count),
          problem_on("copies", count / 2), problem_on("cube", count)}) {
      const Field<double> field = solve(plan, problem).field;
      check_promise(problem, Oracle(problem, 200).errors(field), options.tolerance);
      CHECK(same_bits(field, solve(problem, options).field));
    }
  });
}

TEST_CASE("a caller's traps and rounding mode change no bit, and are left as they were") {
  on_each_device([](const std::string& device) {
    const Options options{
        .gradient = true, .tolerance = 1e-3, .method = "fmm", .device = device, .threads = 2};
    Problem uncharged = problem_on("copies", sized(20'000, 300));
    std::ranges::fill(uncharged.charges, 0);
    for (const Problem& problem :
         {problem_on("cube", 1), problem_on("copies", sized(20'000, 300)), uncharged}) {
      const Field<double> expected = solve(problem, options).field;
      std::fesetround(FE_UPWARD);
      feenableexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
      const Field<double> field = solve(problem, options).field;
      const int rounding = std::fegetround();
      std::fesetenv(FE_DFL_ENV);
      CHECK(rounding == FE_UPWARD);
      CHECK(same_bits(field, expected));
    }
  });
}

TEST_CASE("a plan keeps its own copy of the points, and evaluates any number of sets of charges") {
  on_each_device([](const std::string& device) {
    Problem problem = problem_on("sphere", sized(5000, 500));
    Plan plan(Laplace{}, {.tolerance = 1e-4, .method = "fmm", .device = device});
    plan.set_points(Points(problem.sources));
    for (const bool mixed_signs : {true, false}) {
      problem.charges = bench::make_charges(problem.sources.size(), mixed_signs);
      check_promise(problem, Oracle(problem).errors(plan.evaluate(problem.charges)), 1e-4);
    }
  });
}

TEST_CASE("any number of threads is right, and repeats to the bit") {
  const Problem problem = problem_on("plummer", sized(40'000, 20'000));
  const Oracle oracle(problem, 200);
  for (const int threads : {1, 2, 3, 7}) {
    const Options options{.gradient = true, .tolerance = 1e-3, .device = "cpu", .threads = threads};
    const auto [field, stats] = solve(problem, options);
    check_promise(problem, oracle.errors(field), options.tolerance);
    CHECK(stats.threads == threads);
    CHECK(same_bits(field, solve(problem, options).field));
  }
}

TEST_CASE("two plans on two threads give what each gives alone") {
  on_each_device([](const std::string& device) {
    const Options options{.tolerance = 3e-4, .method = "fmm", .device = device, .threads = 2};
    const Problem problems[] = {problem_on("cube", sized(30'000, 600)),
                                problem_on("clusters", sized(20'000, 500))};
    auto other = std::async(std::launch::async, [&] { return solve(problems[1], options).field; });
    const Field<double> first = solve(problems[0], options).field;
    const Field<double> second = other.get();
    CHECK(same_bits(first, solve(problems[0], options).field));
    CHECK(same_bits(second, solve(problems[1], options).field));
  });
}

TEST_CASE("a stop request ends a call with an exception, and the plan works afterwards") {
  on_each_device([](const std::string& device) {
    const Problem problem = problem_on("cube", sized(3000, 500));
    for (const char* method : {"fmm", "direct"}) {
      bool stop = false;
      const std::thread::id caller = std::this_thread::get_id();
      const auto stop_requested = [&] {
        CHECK(std::this_thread::get_id() == caller);
        return stop;
      };
      Plan plan(Laplace{},
                {.tolerance = 1e-3, .method = method, .device = device, .stop_requested = stop_requested});
      const Field<double> before = solve(plan, problem).field;
      stop = true;
      CHECK_THROWS_AS((void)plan.evaluate(problem.charges), Interrupted);
      CHECK_THROWS_AS(plan.set_points(problem.sources), Interrupted);
      stop = false;
      CHECK(same_bits(solve(plan, problem).field, before));
    }
  });
}

TEST_CASE("a stop request reaches a direct sum that would run for hours") {
  const Problem problem = problem_on("cube", sized(5'000'000, 1'000'000));
  int polls = 0;
  bool armed = false;
  Plan plan(Laplace{},
            {.method = "direct", .device = "cpu", .stop_requested = [&] { return armed && ++polls > 20; }});
  plan.set_points(problem.sources);
  armed = true;
  CHECK_THROWS_AS((void)plan.evaluate(problem.charges), Interrupted);
}

TEST_CASE("auto sums a few points directly and many by multipoles, as the estimate says") {
  on_each_device([](const std::string& device) {
    const Plan plan(Laplace{}, {.device = device});
    CHECK(plan.estimate(100).method == "direct");
    CHECK(plan.estimate(1'000'000).method == "fmm");
    CHECK(plan.estimate(1'000'000, 10).method == "direct");
    CHECK(solve(problem_on("cube", 100), {.device = device}).stats.method == "direct");
  });
}

TEST_CASE("stats describe the sum, and the estimate is near the bytes held") {
  const std::size_t count = sized(200'000, 50'000);
  for (const char* distribution : {"cube", "plummer"}) {
    Plan plan(Laplace{}, {.gradient = true, .tolerance = 1e-3, .device = "cpu"});
    const Stats stats = solve(plan, problem_on(distribution, count)).stats;
    CHECK(stats.device == "cpu");
    CHECK(stats.instruction_set == instruction_sets().front());
    CHECK(stats.method == "fmm");
    CHECK(stats.precision == "single");
    CHECK(stats.leaves < stats.boxes);
    for (const char* name : {"tree", "p2m", "m2m", "m2l", "p2p", "l2l", "l2p"}) {
      CHECK(std::ranges::count(stats.seconds, name, &Phase::name) == 1);
    }
    const double share = static_cast<double>(stats.bytes) / static_cast<double>(plan.estimate(count).bytes);
    CHECK(share > 0.75);
    CHECK(share < 1.25);
  }
}

}  // namespace
}  // namespace farfield::testing
