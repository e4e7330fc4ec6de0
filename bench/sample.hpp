// A sample of a case's targets, fields at them, and the errors of such a field.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "bench/case.hpp"

namespace farfield::bench {

/// Indices of targets, in rising order.
using Sample = std::vector<std::size_t>;

/// One target from each of `samples` equal runs, or all of them where there are no more.
Sample sample_targets(std::size_t targets, std::size_t samples);

/// The potential, the gradient and the Hessian at a sample. Sets lie end to end in each.
using Sampled = std::array<std::vector<Complex>, 3>;

Sampled zeros_at(const Case& sum, const Sample& sample);
Sampled at_sample(const Case& sum, const Results& results, const Sample& sample);

/// Of one output, in the L2 norm, for the worst of its sets. Without `uncancelled` sizes, one for each set
/// and target, it makes no allowance for a field that cancels.
double relative_error(std::span<const Complex> found, std::span<const Complex> exact, std::size_t sets,
                      std::span<const double> uncancelled = {});

}  // namespace farfield::bench
