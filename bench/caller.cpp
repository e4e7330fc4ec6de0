#include "bench/caller.hpp"

#include <string>

#include "farfield/device_array.hpp"

namespace farfield::bench {
namespace {

int gpu_for(const Case& sum, const Plan& plan) {
  if (!sum.resident) return -1;
  const std::string prefix = "cuda:";
  const std::string device = plan.estimate(sum.size, sum.separate_targets()).device;
  return device.starts_with(prefix) ? std::stoi(device.substr(prefix.size())) : -1;
}

/// For results only, whose memory is never constant.
void* writable(Numbers numbers) { return const_cast<void*>(numbers.data); }

}  // namespace

Caller::Caller(const Case& sum, const Plan& plan, const Cloud& cloud, Results& results)
    : gpu_(gpu_for(sum, plan)),
      step_(sum.step),
      results_(results),
      sources_(placed(cloud.sources)),
      targets_(sum.targets > 0 ? std::optional(placed(cloud.separate_targets)) : std::nullopt),
      strengths_(placed(cloud.charges), placed(cloud.dipoles), sum.sets),
      field_{placed(results[0]), placed(results[1]), placed(results[2])} {}

Numbers Caller::placed(Numbers on_host) {
  if (gpu_ < 0 || on_host.size == 0) return on_host;
  void* memory = copies_.emplace_back(allocate(on_host.bytes(), gpu_)).get();
  copy(memory, on_host.data, on_host.bytes(), gpu_);
  Numbers on_gpu = on_host;
  on_gpu.data = memory;
  return on_gpu;
}

void Caller::run_sum(Plan& plan) const {
  if (step_) return plan.step_into(sources_, strengths_, field_, targets_);
  plan.set_points(sources_, targets_).evaluate_into(strengths_, field_);
}

void Caller::fetch_results() const {
  if (gpu_ < 0) return;
  for (std::size_t output = 0; output < field_.size(); ++output) {
    copy(writable(results_[output]), field_[output].data, field_[output].bytes(), gpu_);
  }
}

}  // namespace farfield::bench
