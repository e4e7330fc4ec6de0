// Arrays that live on a GPU, and what crosses between it and the host.
#ifdef FARFIELD_WITH_CUDA

#include "farfield/farfield.h"
#include "tests/support/resident.hpp"

namespace farfield::testing {
namespace {

TEST_CASE("arrays on a GPU are used in place, and choose that GPU" * without_gpu()) {
  const Problem problem = problem_on("plummer", 900);
  const Resident resident(problem);
  Plan plan(Laplace{}, loose);
  plan.set_points(resident.sources.span()).evaluate(resident.charges.span(), resident.field());
  CHECK(plan.stats().device == "cuda:0");
  const Field<double> field{resident.potential.to_host(), resident.gradient.to_host()};
  check_promise(problem, Oracle(problem).errors(field), loose.tolerance);
  CHECK(plan.check(resident.field(), resident.charges.span()) == plan.check(field, problem.charges));
  CHECK(plan.evaluate(problem.charges).gradient == field.gradient);

  Plan on_cpu(Laplace{}, {.device = "cpu"});
  CHECK_THROWS_WITH(
      on_cpu.set_points(resident.sources.span()),
      R"(sources is in the memory of cuda:0, but the plan runs on the CPU; set the device to "cuda:0")");
}

TEST_CASE("a few points on the host take charges and results on a GPU" * without_gpu()) {
  const Problem problem = problem_on("cube", 50);
  const Resident resident(problem);
  Plan plan(Laplace{}, {.gradient = true, .device = "cuda"});
  plan.set_points(problem.sources).evaluate(resident.charges.span(), resident.field());
  check_promise(
      problem,
      Oracle(problem).errors(Field<double>{resident.potential.to_host(), resident.gradient.to_host()}), 1e-6);
}

TEST_CASE("a plan works in the caller's stream, after what is queued there" * without_gpu()) {
  const Problem problem = problem_on("cube", 400);
  const Resident resident(problem);
  const Resident later(problem_on("sphere", 400, false));
  const GpuArray<char> delay(std::vector<char>(sized(1 << 27, 1)));
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const auto queue_copy = [&](auto to, auto from) {
    for (int turn = 0; turn < 50; ++turn)
      REQUIRE(cudaMemsetAsync(delay.span().data(), 0, delay.span().size(), stream) == cudaSuccess);
    REQUIRE(cudaMemcpyAsync(to.data(), from.data(), to.size_bytes(), cudaMemcpyDefault, stream) ==
            cudaSuccess);
  };
  {
    Options options = loose;
    options.stream = stream;
    Plan plan(Laplace{}, options);
    CHECK(plan.estimate(1).device == "cuda:0");
    for (int step = 0; step < 3; ++step) later.step(plan);
#ifdef FARFIELD_EMULATED_CUDA
    emulator::reset_counters();
#endif
    queue_copy(later.sources.span(), resident.sources.span());
    plan.set_points(later.sources.span());
    queue_copy(later.charges.span(), resident.charges.span());
    plan.evaluate(later.charges.span(), later.field());
#ifdef FARFIELD_EMULATED_CUDA
    CHECK(emulator::counters().streams == std::set<const void*>{stream});
#endif
  }
  check_promise(problem, Oracle(problem).errors(later.results()), loose.tolerance);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

TEST_CASE("large host arrays cross in pinned pieces, and arrive whole" * without_gpu()) {
  Problem problem = problem_on("cube", 2);
  problem.targets = bench::make_points("sphere", 200'003);
  const auto on = [&](const char* device) {
    return solve(problem, {.gradient = true, .tolerance = 1e-12, .device = device, .threads = 3})
        .field.gradient;
  };
#ifdef FARFIELD_EMULATED_CUDA
  emulator::reset_counters();
#endif
  CHECK(std::ranges::equal(on("cuda"), on("cpu"), [](double a, double b) {
    return std::fabs(a - b) <= 1e-11 * (1 + std::fabs(b));
  }));
#ifdef FARFIELD_EMULATED_CUDA
  CHECK(emulator::counters().pageable_bytes <
        9 * problem.targets->size());  // The potential is under one piece.
#endif
}

#ifdef FARFIELD_EMULATED_CUDA

TEST_CASE("tensor cores take one piece, two, or doubles as the tolerance needs, unless doubles are slow") {
  const Problem problem = problem_on("cube", 200, false);
  const Oracle oracle(problem);
  const auto products_at = [&](double tolerance) {
    emulator::reset_counters();
    const Options options{
        .gradient = true, .tolerance = tolerance, .device = "cuda", .overrides = {.degree = 4}};
    check_promise(problem, oracle.errors(solve(problem, options).field), 1e-2);
    return emulator::counters().tensor_products;
  };
  CHECK(products_at(1e-2) > 0);
  CHECK(products_at(1e-3) > 2 * products_at(1e-2));
  CHECK(products_at(1e-9) > 0);

  const Options exact{.tolerance = 1e-9, .device = "cuda", .overrides = {.degree = 4}};
  const Field<double> on_tensor_cores = solve(problem, exact).field;
  emulator::set_double_slowdown(64);
  CHECK(products_at(1e-9) == 0);
  CHECK(std::ranges::equal(solve(problem, exact).field.potential, on_tensor_cores.potential,
                           [](double a, double b) { return std::fabs(a - b) <= 1e-14 * b; }));
  emulator::set_double_slowdown(2);
}

TEST_CASE("a card that is too old is refused by name, and auto takes the CPU" *
          doctest::skip(std::getenv("FARFIELD_OLD_CARD") == nullptr)) {
  CHECK_THROWS_WITH(Plan(Laplace{}, {.device = "cuda"}),
                    R"(device "cuda" is not available: the Emulated CUDA device has )"
                    "compute capability 7.0, and farfield needs 8.0");
  CHECK(solve(problem_on("cube", 2000), loose).stats.device == "cpu");
}

TEST_CASE("from C, a plan takes the caller's stream") {
  cudaStream_t stream = nullptr;
  farfield_options* options = nullptr;
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  REQUIRE(farfield_options_create(&options) == FARFIELD_OK);
  CHECK(farfield_options_set_stream(options, stream) == FARFIELD_OK);
  const double points[] = {0, 0, 0, 2, 0, 0};
  const double charges[] = {1, 1};
  double potential[2] = {};
  emulator::reset_counters();
  CHECK(farfield_sum("laplace", options, 2, points, charges, 2, nullptr, potential, nullptr) == FARFIELD_OK);
  CHECK(emulator::counters().streams == std::set<const void*>{stream});
  CHECK(potential[0] == doctest::Approx(std::numbers::inv_pi / 8));
  farfield_options_destroy(options);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

TEST_CASE("both orders of a GPU's threads give the same bits") {
  const Problem problem = problem_on("copies", 2500);
  const emulator::ThreadOrder usual = emulator::thread_order();
  Options options = loose;
  options.device = "cuda";
  emulator::set_thread_order(emulator::ThreadOrder::forward);
  const Field<double> forward = solve(problem, options).field;
  emulator::set_thread_order(emulator::ThreadOrder::reverse);
  const Field<double> reverse = solve(problem, options).field;
  emulator::set_thread_order(usual);
  CHECK(forward.potential == reverse.potential);
  CHECK(forward.gradient == reverse.gradient);
}

TEST_CASE("running out of GPU memory at any allocation is a MemoryError, and the plan works afterwards") {
  const Problem problem = problem_on("cube", 300);
  Options options = loose;
  options.device = "cuda";
  const auto [expected, stats] = solve(problem, options);
  for (std::size_t tenths = 0; tenths < 10; ++tenths) {
    Plan plan(Laplace{}, options);
    emulator::set_memory_limit(stats.bytes * tenths / 10);
    CHECK_THROWS_AS(solve(plan, problem), MemoryError);
    emulator::set_memory_limit(emulator::default_memory_limit);
    CHECK(solve(plan, problem).field.gradient == expected.gradient);
  }
}

#endif

TEST_CASE("forces, stresslets and their flow stay on the GPU, and repeat to the bit" * without_gpu()) {
  const std::size_t count = sized(5000, 200);
  const Points points = bench::make_points("cube", count);
  const Points normals = bench::make_points("sphere", count);
  const std::vector<double> forces = bench::make_charges(3 * count, true);
  const auto strengths_of = [](Numbers given, Numbers its_normals) {
    Strengths strengths(given);
    strengths.stresslets = given;
    strengths.normals = its_normals;
    return strengths;
  };
  const Field<double> expected = Plan(Stokes{}, {.tolerance = 1e-1, .method = "fmm", .device = "cuda"})
                                     .set_points(points)
                                     .evaluate_as<double>(strengths_of(forces, normals));
  const GpuArray gpu_points(points);
  const GpuArray gpu_normals(normals);
  const GpuArray gpu_forces(forces);
  const GpuArray velocity{std::vector<double>(3 * count)};
  const GpuArray pressure{std::vector<double>(count)};
  Plan plan(Stokes{}, {.tolerance = 1e-1, .method = "fmm"});
  for (int step = 0; step < 3; ++step) {
    plan.step(gpu_points.span(), strengths_of(gpu_forces.span(), gpu_normals.span()),
              FieldView<double>{.potential = velocity.span(), .pressure = pressure.span()});
    CHECK(velocity.to_host() == expected.potential);
    CHECK(pressure.to_host() == expected.pressure);
  }
}

}  // namespace
}  // namespace farfield::testing

#endif
