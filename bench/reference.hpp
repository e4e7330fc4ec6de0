// The exact field of any case at a sample of its targets, by a direct sum that shares no code with the
// library.
#pragma once

#include <array>
#include <vector>

#include "bench/sample.hpp"

namespace farfield::bench {

struct Reference {
  Sampled field;
  /// Of each output, for each set and target. A plain Laplace case has none.
  std::array<std::vector<double>, 3> uncancelled = {};
};

/// `kernel` is in the units of the cloud.
Reference reference_sum(const Case& sum, const Kernel& kernel, const Cloud& cloud, const Sample& sample);

}  // namespace farfield::bench
