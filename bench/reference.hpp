// Direct sums of the Laplace kernel at a sample of the targets. They share no code with the library.
#pragma once

#include <cstddef>
#include <vector>

#include "bench/case.hpp"

namespace farfield::bench {

/// Indices of targets, in rising order.
using Sample = std::vector<std::size_t>;

/// One target from each of `samples` equal runs, or all of them where there are no more.
Sample sample_targets(std::size_t targets, std::size_t samples);

/// How a direct sum adds its terms, one after another in the sources' order.
enum class Accumulation {
  reference,    ///< Double precision, compensated.
  plain,        ///< Single precision.
  compensated,  ///< Single precision, with Kahan's correction.
};

Field<double> direct_sum(const Case& sum, const Cloud& cloud, const Sample& sample,
                         Accumulation accumulation);

Field<double> at_sample(const Results& results, const Sample& sample);

/// In the L2 norm, with no allowance for a field that cancels.
double relative_error(const std::vector<double>& found, const std::vector<double>& exact);

}  // namespace farfield::bench
