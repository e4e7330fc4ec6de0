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

std::size_t bytes_of(Numbers numbers) {
  return numbers.size * (numbers.single ? sizeof(float) : sizeof(double));
}

/// For results only, whose memory is never constant.
void* writable(Numbers numbers) { return const_cast<void*>(numbers.data); }

template <Scalar T>
FieldView<T> field_of(Numbers potential, Numbers gradient) {
  return {{static_cast<T*>(writable(potential)), potential.size},
          {static_cast<T*>(writable(gradient)), gradient.size}};
}

}  // namespace

Caller::Caller(const Case& sum, const Plan& plan, const Cloud& cloud, Results& results)
    : gpu_(gpu_for(sum, plan)),
      results_(results),
      sources_(placed(cloud.sources)),
      targets_(sum.targets > 0 ? std::optional(placed(cloud.separate_targets)) : std::nullopt),
      charges_(placed(cloud.charges)),
      potential_(placed(results.potential)),
      gradient_(placed(results.gradient)) {}

Numbers Caller::placed(Numbers on_host) {
  if (gpu_ < 0 || on_host.size == 0) return on_host;
  void* memory = copies_.emplace_back(allocate(bytes_of(on_host), gpu_)).get();
  copy(memory, on_host.data, bytes_of(on_host), gpu_);
  Numbers on_gpu = on_host;
  on_gpu.data = memory;
  return on_gpu;
}

void Caller::run_sum(Plan& plan) const {
  plan.set_points(sources_, targets_);
  if (potential_.single) {
    plan.evaluate(charges_, field_of<float>(potential_, gradient_));
  } else {
    plan.evaluate(charges_, field_of<double>(potential_, gradient_));
  }
}

void Caller::fetch_results() const {
  if (gpu_ < 0) return;
  copy(writable(results_.potential), potential_.data, bytes_of(potential_), gpu_);
  copy(writable(results_.gradient), gradient_.data, bytes_of(gradient_), gpu_);
}

}  // namespace farfield::bench
