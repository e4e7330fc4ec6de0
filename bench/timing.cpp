#include "bench/timing.hpp"

#include <algorithm>
#include <vector>

#include "bench/machine.hpp"

namespace farfield::bench {
namespace {

/// A longer repeat averages over more of the machine's jitter; a shorter one lets the best of them avoid it.
constexpr double shortest_repeat = 5e-3;

/// The process keeps operators by their exact wavenumber, so it has none for one that is larger by this
/// factor.
constexpr double nudge = 1 + 0x1p-50;

}  // namespace

Timing time_calls(const Case& sum, Plan& plan, const Caller& caller) {
  Timing timing;
  timing.first = seconds_of([&] { caller.run_sum(plan); });
  const auto run_calls = [&] {
    for (std::size_t call = 0; call < timing.calls; ++call) {
      if (sum.with_setup) plan = Plan(scaled(plan.kernel(), nudge), sum.options);
      caller.run_sum(plan);
    }
  };

  std::vector<double> seconds;
  while (std::ssize(seconds) < sum.repeats) {
    const double elapsed = seconds_of(run_calls);
    if (elapsed < shortest_repeat) {
      timing.calls *= 2;
      seconds.clear();
      continue;
    }
    seconds.push_back(elapsed / static_cast<double>(timing.calls));
    if (seconds.size() == 1 || seconds.back() < timing.best) {
      timing.best = seconds.back();
      timing.stats = plan.stats();
    }
  }
  std::ranges::sort(seconds);
  timing.median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  timing.spread = (seconds.back() - seconds.front()) / timing.median;
  return timing;
}

}  // namespace farfield::bench
