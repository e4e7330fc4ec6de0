#include "fmm/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "fmm/gpus.hpp"

namespace farfield {
namespace {

/// Below this many pairs the CPU is done before a GPU has taken the data.
constexpr double least_pairs_for_gpu = 1e6;

/// The fastest first.
std::vector<Place> cpu_places() {
  std::vector<Place> places;
#ifdef FARFIELD_WITH_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    places.push_back({&cpu_avx512::backend, -1, "avx512"});
  }
#endif
#ifdef FARFIELD_WITH_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    places.push_back({&cpu_avx2::backend, -1, "avx2"});
  }
#endif
  places.push_back({&cpu_baseline::backend, -1, "baseline"});
  return places;
}

Place gpu_place(int ordinal) { return {gpus().backend, ordinal, ""}; }

/// The least of the machine's memory, the container's limit and the process's.
std::size_t host_memory() {
  static const std::size_t machine = [] {
    std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
      bytes = std::min(bytes, limit);
    }
    return bytes;
  }();
  rlimit process{};
  return getrlimit(RLIMIT_AS, &process) == 0 ? std::min<std::size_t>(machine, process.rlim_cur) : machine;
}

}  // namespace

std::size_t Place::memory() const {
  return gpu < 0 ? host_memory() : std::ranges::find(gpus().usable, gpu, &Gpu::ordinal)->bytes;
}

std::optional<Place> named_place(const std::string& name) {
  if (name == "auto") return {};
  for (const Place& place : cpu_places()) {
    if (name == "cpu" || name == "cpu:" + place.instruction_set) return place;
  }
  if (name.starts_with("cpu:")) {
    throw std::invalid_argument(fmt::format("device \"{}\" is not available; this CPU runs {}", name,
                                            fmt::join(instruction_sets(), ", ")));
  }
  if (name != "cuda" && !name.starts_with("cuda:")) {
    throw std::invalid_argument(
        fmt::format(R"(unknown device "{}"; use "cpu", "cuda", "cuda:1" or "auto")", name));
  }
  for (const Gpu& gpu : gpus().usable) {
    if (name == "cuda" || name == gpu_place(gpu.ordinal).name()) return gpu_place(gpu.ordinal);
  }
  const std::string reason =
      gpus().usable.empty() ? why_no_gpu() : fmt::format("the devices are {}", fmt::join(devices(), ", "));
  throw std::invalid_argument(fmt::format("device \"{}\" is not available: {}", name, reason));
}

Place fastest_cpu_place() { return cpu_places().front(); }

Place usable_gpu_place(int ordinal) { return named_place(gpu_place(ordinal).name()).value_or(Place{}); }

Place automatic_place(const Size& size, int gpu_with_points) {
  if (gpu_with_points >= 0) return usable_gpu_place(gpu_with_points);
  const bool small =
      static_cast<double>(size.sources) * static_cast<double>(size.targets) < least_pairs_for_gpu;
  return small || gpus().usable.empty() ? fastest_cpu_place() : gpu_place(gpus().usable.front().ordinal);
}

std::vector<DeviceInfo> describe_devices() {
  std::vector<DeviceInfo> list{
      {"cpu", fmt::format("{}, {} threads", instruction_sets().front(), omp_get_max_threads()),
       host_memory()}};
  for (const Gpu& gpu : gpus().usable) list.push_back({gpu_place(gpu.ordinal).name(), gpu.model, gpu.bytes});
  return list;
}

std::vector<std::string> devices() {
  std::vector<std::string> names;
  for (const DeviceInfo& device : describe_devices()) names.push_back(device.name);
  return names;
}

std::string why_no_gpu() { return gpus().why_none; }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Place& place : cpu_places()) names.push_back(place.instruction_set);
  return names;
}

std::string version() { return FARFIELD_VERSION; }

}  // namespace farfield
