// Arrays that live on a GPU, and what crosses between it and the host.
#ifdef FARFIELD_WITH_CUDA

#include <cuda_runtime.h>

#include "tests/support/devices.hpp"

#ifdef FARFIELD_EMULATED_CUDA
#include <emulator.hpp>
#endif

namespace farfield::testing {
namespace {

template <class T>
class GpuArray {
 public:
  explicit GpuArray(const std::vector<T>& values) : size_(values.size()) {
    REQUIRE(cudaMalloc(&data_, size_ * sizeof(T)) == cudaSuccess);
    REQUIRE(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice) == cudaSuccess);
  }
  GpuArray(const GpuArray&) = delete;
  GpuArray& operator=(const GpuArray&) = delete;
  ~GpuArray() { cudaFree(data_); }

  [[nodiscard]] std::span<T> span() const { return {static_cast<T*>(data_), size_}; }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    REQUIRE(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess);
    return values;
  }

 private:
  void* data_ = nullptr;
  std::size_t size_;
};

/// A problem and room for its field, on the GPU.
struct Resident {
  explicit Resident(const Problem& problem)
      : sources(problem.sources),
        charges(problem.charges),
        potential(std::vector<double>(problem.charges.size())),
        gradient(std::vector<double>(3 * problem.charges.size())) {}

  [[nodiscard]] FieldView<double> field() const { return {potential.span(), gradient.span()}; }

  GpuArray<Point> sources;
  GpuArray<double> charges;
  GpuArray<double> potential;
  GpuArray<double> gradient;
};

const Options loose{.gradient = true, .tolerance = 1e-2, .method = "fmm"};

TEST_CASE("arrays on a GPU are used in place, and choose that GPU" * doctest::skip(devices().size() < 2)) {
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

TEST_CASE("a few points on the host take charges and results on a GPU" *
          doctest::skip(devices().size() < 2)) {
  const Problem problem = problem_on("cube", 50);
  const Resident resident(problem);
  Plan plan(Laplace{}, {.gradient = true, .device = "cuda"});
  plan.set_points(problem.sources).evaluate(resident.charges.span(), resident.field());
  check_promise(
      problem,
      Oracle(problem).errors(Field<double>{resident.potential.to_host(), resident.gradient.to_host()}), 1e-6);
}

#ifdef FARFIELD_EMULATED_CUDA

TEST_CASE("no tree data crosses to the host: only records whose size does not depend on the points") {
  std::vector<std::size_t> tree_bytes;
  std::vector<std::size_t> sum_bytes;
  for (const std::size_t count : {500, 5000}) {
    const Resident resident(problem_on("plummer", count));
    Plan plan(Laplace{}, loose);
    emulator::reset_counters();
    plan.set_points(resident.sources.span());
    // The first build may be repeated with more room, reading the status each time.
    CHECK(emulator::counters().device_to_host.bytes < 128 * emulator::counters().device_to_host.count);
    CHECK(emulator::counters().device_to_host.count <= 5);
    CHECK(emulator::counters().host_to_device.count == 0);
    plan.evaluate(resident.charges.span(), resident.field());

    emulator::reset_counters();
    plan.set_points(resident.sources.span());
    CHECK(emulator::counters().device_to_host.count == 2);
    tree_bytes.push_back(emulator::counters().device_to_host.bytes);
    plan.evaluate(resident.charges.span(), resident.field());
    sum_bytes.push_back(emulator::counters().device_to_host.bytes +
                        emulator::counters().host_to_device.bytes);
    CHECK(emulator::counters().allocations == 0);
  }
  CHECK(tree_bytes[0] == tree_bytes[1]);
  CHECK(tree_bytes[1] < 160);
  // The guard chooses a few dozen targets, and reads the result and the direct sum there.
  CHECK(std::ranges::max(sum_bytes) < 8000);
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

}  // namespace
}  // namespace farfield::testing

#endif
