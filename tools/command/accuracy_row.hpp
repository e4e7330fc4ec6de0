// The part of a row that says what ran, and how large its error is.
#pragma once

#include <string>

#include "bench/sample.hpp"
#include "row.hpp"

namespace farfield::command {

/// The errors of `found` against the reference sum. Saves the arrays unless `save_as` is empty.
Row sampled_error_row(const bench::Case& sum, const Kernel& kernel, const bench::Cloud& cloud,
                      const bench::Sample& sample, const bench::Sampled& found, const std::string& save_as);

/// For the results of `plan`: its choices, the error that its tolerance bounds, and the sampled errors.
Row accuracy_row(const bench::Case& sum, const bench::Cloud& cloud, Plan& plan, const bench::Results& results,
                 const std::string& save_as);

}  // namespace farfield::command
