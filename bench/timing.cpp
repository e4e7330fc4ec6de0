#include "bench/timing.hpp"

#include <algorithm>
#include <vector>

#include "bench/machine.hpp"

namespace farfield::bench {
namespace {

/// A longer repeat averages over more of the machine's jitter; a shorter one lets the best of them avoid it.
constexpr double shortest_repeat = 5e-3;

}  // namespace

Timing time_calls(Plan& plan, const Caller& caller, int repeats) {
  Timing timing;
  const auto run_calls = [&] {
    for (std::size_t call = 0; call < timing.calls; ++call) caller.run_sum(plan);
  };
  timing.first = seconds_of(run_calls);

  std::vector<double> seconds;
  while (std::ssize(seconds) < repeats) {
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
