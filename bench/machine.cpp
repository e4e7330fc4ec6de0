#include "bench/machine.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace farfield::bench {
namespace {

/// Enough independent chains to hide the latency of two pipelines, and few enough for 16 registers.
constexpr int chains = 12;
/// About a millisecond, which often passes without an interruption.
constexpr int steps = 500'000;
constexpr int trials = 10;

/// Returns the operations done.
template <class Real, int Bytes>
[[gnu::always_inline]] inline double multiply_and_add() {
  using Pack [[gnu::vector_size(Bytes)]] = Real;
  constexpr int lanes = Bytes / sizeof(Real);
  volatile Real unknown = 0.5;
  const Pack half = Pack{} + unknown;
  Pack values[chains];
  for (int chain = 0; chain < chains; ++chain) values[chain] = half + static_cast<Real>(chain);
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (Pack& value : values) value = value * half + half;
  }
  for (const Pack& value : values) {
    for (int lane = 0; lane < lanes; ++lane) unknown = unknown + value[lane];
  }
  return 2.0 * lanes * chains * steps;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double run_avx512(bool single) {
  return single ? multiply_and_add<float, 64>() : multiply_and_add<double, 64>();
}

[[gnu::target("avx2,fma")]] double run_avx2(bool single) {
  return single ? multiply_and_add<float, 32>() : multiply_and_add<double, 32>();
}
#endif

double run([[maybe_unused]] const std::string& instruction_set, bool single) {
#ifdef __x86_64__
  if (instruction_set == "avx512") return run_avx512(single);
  if (instruction_set == "avx2") return run_avx2(single);
#endif
  return single ? multiply_and_add<float, 16>() : multiply_and_add<double, 16>();
}

/// From a file of `name: value` lines; empty where there is none.
std::string field_of(const char* file, const std::string& name) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t value = line.find_first_not_of(" \t:", name.size());
    if (line.starts_with(name) && value != std::string::npos) return line.substr(value);
  }
  return "";
}

std::size_t status_bytes(const std::string& name) {
  return 1024 * std::strtoull(field_of("/proc/self/status", name).c_str(), nullptr, 10);
}

}  // namespace

std::string cpu_model() {
  const std::string model = field_of("/proc/cpuinfo", "model name");
  utsname system{};
  return model.empty() && ::uname(&system) == 0 ? system.machine : model;
}

double peak_flops(const std::string& instruction_set, bool single) {
  double peak = 0;
  for (int trial = 0; trial < trials; ++trial) {
    double flops = 0;
    const double seconds = seconds_of([&] { flops = run(instruction_set, single); });
    peak = std::max(peak, flops / seconds);
  }
  return peak;
}

std::size_t resident_bytes() { return status_bytes("VmRSS"); }

std::size_t peak_resident_bytes() { return status_bytes("VmHWM"); }

// The number is the request's code in proc(5).
void forget_peak_resident_bytes() { std::ofstream("/proc/self/clear_refs") << 5; }

}  // namespace farfield::bench
