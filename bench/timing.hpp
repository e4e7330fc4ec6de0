// Times a case: its first call, and the calls after it on the same plan.
#pragma once

#include <cstddef>

#include "bench/caller.hpp"

namespace farfield::bench {

/// Seconds are for one call, from raw points to results.
struct Timing {
  double first = 0;
  double best = 0;
  double median = 0;
  double spread = 0;      ///< The slowest repeat less the best, over the median.
  std::size_t calls = 1;  ///< In each repeat.
  Stats stats;            ///< Of the best repeat's last call.
};

/// `first` leaves out whatever the process has cached already; `in_child_process` gives a fresh one.
/// With set-up, `plan` is replaced for each later call by one whose `k` or `kappa` is a few ulps larger.
Timing time_calls(const Case& sum, Plan& plan, const Caller& caller);

/// For one directed pair of a plain Laplace sum, with a square root and its reciprocal as one: 3 for the
/// difference, 5 for its square, 1 for `1 / r` and 2 for the potential; then 3 for `q / r^3` and 6 for the
/// gradient.
constexpr double flops_per_pair(bool gradient) { return gradient ? 20 : 11; }

}  // namespace farfield::bench
