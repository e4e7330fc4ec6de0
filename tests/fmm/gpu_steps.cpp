// Repeated steps on a GPU, which are launched ahead of what the host knows, and replayed as graphs.
#ifdef FARFIELD_WITH_CUDA

#include <limits>

#include "tests/support/resident.hpp"

namespace farfield::testing {
namespace {

constexpr std::size_t count = sized(20'000, 600);
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Takes the steps after which the graphs are made.
Plan warm_plan(const Resident& resident, const Options& options = loose) {
  Plan plan(Laplace{}, options);
  for (int step = 0; step < 3; ++step) resident.step(plan);
  return plan;
}

bool has_bits_of_new_plan(const Resident& resident, const Problem& problem, Options options = loose) {
  options.device = "cuda";
  const Field<double> expected = solve(problem, options).field;
  const Field<double> found = resident.results();
  return found.potential == expected.potential && found.gradient == expected.gradient;
}

TEST_CASE("replayed steps give a new plan's bits, as the tree outgrows its room and the charges change" *
          without_gpu()) {
  const Resident resident(problem_on("cube", count));
  Plan plan = warm_plan(resident);
  for (const char* distribution : {"sphere", "plummer", "copies", "outlier", "nested", "cube"}) {
    CAPTURE(distribution);
    Problem problem = problem_on(distribution, count);
    // Another unit of charge each time, and twice a range that single precision cannot hold.
    for (double& charge : problem.charges) charge *= std::pow(1e9, distribution[0] % 5);
    if (distribution[0] == 'p' || distribution[0] == 'o') problem.charges[7] *= 1e-40;
    resident.assign(problem);
    resident.step(plan);
    CHECK(has_bits_of_new_plan(resident, problem));
  }
}

TEST_CASE("in a replayed step, bad points leave the earlier ones, and bad charges the results" *
          without_gpu()) {
  for (const char* method : {"fmm", "direct"}) {
    for (const char* distribution : {"plummer", "copies"}) {
      CAPTURE(method);
      CAPTURE(distribution);
      Options options = loose;
      options.method = method;
      const Problem problem = problem_on(distribution, count / 2 + 1);
      const Resident resident(problem);
      Plan plan = warm_plan(resident, options);

      Problem bad = problem_on("sphere", count / 2 + 1);
      bad.sources[41][2] = not_a_number;
      bad.charges[5] = HUGE_VAL;
      resident.assign(bad);
      CHECK_THROWS_WITH(plan.set_points(resident.sources.span()), "sources[41] is NaN");
      CHECK_THROWS_WITH(plan.evaluate(resident.charges.span(), resident.field()), "charges[5] is infinite");
      CHECK(has_bits_of_new_plan(resident, problem, options));

      resident.potential.assign(bad.charges);
      plan.evaluate(problem.charges, resident.field());
      CHECK(has_bits_of_new_plan(resident, problem, options));
    }
  }
}

TEST_CASE("a step in one call gives the bits of two, whether or not the tree is like the last" *
          without_gpu()) {
  Problem problem = problem_on("plummer", count);
  const Resident resident(problem);
  Plan plan = warm_plan(resident);
  const auto step = [&] {
    resident.assign(problem);
    plan.step(resident.sources.span(), resident.charges.span(), resident.field());
  };
  const auto check_step = [&] {
    step();
    CHECK(has_bits_of_new_plan(resident, problem));
  };
  for (const double stretch : {1.0, 1.0001, 1.3, 64.0}) {
    for (Point& point : problem.sources) point[1] *= stretch;
    check_step();
  }
  problem.charges[7] *= 1e-40;
  check_step();
  for (const char* distribution : {"copies", "nested", "cube"}) {
    problem = problem_on(distribution, count);
    check_step();
  }

  const Problem good = problem;
  problem.sources[41][2] = not_a_number;
  CHECK_THROWS_WITH(step(), "sources[41] is NaN");
  CHECK(has_bits_of_new_plan(resident, good));
  plan.evaluate(resident.charges.span(), resident.field());
  CHECK(has_bits_of_new_plan(resident, good));
  problem = good;
  problem.charges[5] = HUGE_VAL;
  CHECK_THROWS_WITH(step(), "charges[5] is infinite");
  CHECK(has_bits_of_new_plan(resident, good));
}

TEST_CASE("a replayed step may write its potential over its charges" * without_gpu()) {
  Problem problem = problem_on("copies", count);
  problem.charges[3] = 1e4;  // So that the guard has doubts, and reads the charges again.
  const Resident resident(problem);
  Plan plan = warm_plan(resident);
  resident.potential.assign(problem.charges);
  plan.evaluate(resident.potential.span(), resident.field());
  CHECK(has_bits_of_new_plan(resident, problem));
}

#ifdef FARFIELD_EMULATED_CUDA

TEST_CASE(
    "a repeated step is three graphs and a sort, with one wait for each call, and no copy or allocation") {
  for (const std::size_t points : {500, 3000}) {
    CAPTURE(points);
    Problem problem = problem_on("cube", points, false);
    const Resident resident(problem);
    Plan plan = warm_plan(resident);
    bench::Random random(1);
    for (Point& point : problem.sources) point[0] += 1e-4 * random.uniform();
    resident.assign(problem);

    emulator::reset_counters();
    plan.set_points(resident.sources.span());
    CHECK(emulator::counters().synchronisations == 1);
    plan.evaluate(resident.charges.span(), resident.field());
    const emulator::Counters counted = emulator::counters();
    CHECK(counted.synchronisations == 2);
    CHECK(counted.graphs.launches == 3);
    CHECK(counted.graphs.kernels < 90);
    CHECK(counted.graphs.made + counted.graphs.nodes_updated == 0);
    CHECK(counted.launches == 1);
    CHECK(counted.allocations == 0);
    CHECK(counted.host_to_device.count + counted.device_to_host.count == 0);
    CHECK(counted.ranges == std::set<std::string>{"farfield evaluate", "farfield set_points", "graph"});
    CHECK(has_bits_of_new_plan(resident, problem));
  }
}

TEST_CASE("a repeated step in one call is two graphs and a sort, with one wait, and no copy or allocation") {
  Problem problem = problem_on("cube", 3000, false);
  for (Point& point : problem.sources) point[2] += 1000;
  const Resident resident(problem);
  Plan plan = warm_plan(resident);
  bench::Random random(1);
  for (int step = 0; step < 3; ++step) {
    for (Point& point : problem.sources) point[2] += 1e-5 * random.uniform();
    resident.assign(problem);
    emulator::reset_counters();
    plan.step(resident.sources.span(), resident.charges.span(), resident.field());
  }
  const emulator::Counters counted = emulator::counters();
  CHECK(counted.synchronisations == 1);
  CHECK(counted.graphs.launches == 2);
  CHECK(counted.graphs.made + counted.graphs.nodes_updated == 0);
  CHECK(counted.launches == 1);
  CHECK(counted.allocations == 0);
  CHECK(counted.host_to_device.count + counted.device_to_host.count == 0);
  CHECK(has_bits_of_new_plan(resident, problem));
}

TEST_CASE("a simulation's steps allocate nothing, and copy nothing to or from the host") {
  const Particles bodies = nbody::plummer({count});
  nbody::Simulation run(bodies.positions, bodies.velocities, bodies.charges, {0.05}, {1e-2, "fmm", "cuda"});
  run.step(1e-4, 3);
  emulator::reset_counters();
  run.step(1e-4, 2);
  const emulator::Counters counted = emulator::counters();
  CHECK(counted.allocations == 0);
  CHECK(counted.host_to_device.count + counted.device_to_host.count == 0);
  CHECK(counted.synchronisations <= 1 + 2 * 2);
}

TEST_CASE("a failed launch is an exception that names the call, and the plan works afterwards") {
  const Problem problem = problem_on("cube", 150);
  const Resident resident(problem);
  for (int launches = 0; launches < 200; launches += 29) {
    CAPTURE(launches);
    Plan plan(Laplace{}, loose);
    resident.step(plan);
    emulator::fail_launch_after(launches);
    std::string message;
    try {
      for (int step = 0; step < 5; ++step) resident.step(plan);
    } catch (const std::runtime_error& error) {
      message = error.what();
    }
    CHECK(message.starts_with("CUDA failed in "));
    resident.step(plan);
    CHECK(has_bits_of_new_plan(resident, problem));
  }
}

#endif

}  // namespace
}  // namespace farfield::testing

#endif
