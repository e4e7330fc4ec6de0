// Direct sums of a plain Laplace case, fast enough for 1e8 sources. They share no code with the library.
#pragma once

#include "bench/sample.hpp"

namespace farfield::bench {

/// How a direct sum adds its terms, one after another in the sources' order.
enum class Accumulation {
  reference,    ///< Double precision, compensated.
  plain,        ///< Single precision.
  compensated,  ///< Single precision, with Kahan's correction.
};

Sampled laplace_sum(const Case& sum, const Cloud& cloud, const Sample& sample, Accumulation accumulation);

}  // namespace farfield::bench
