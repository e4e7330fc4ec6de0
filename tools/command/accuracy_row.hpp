// The part of a row that says what ran, and how large its error is.
#pragma once

#include <string>

#include "bench/reference.hpp"
#include "row.hpp"

namespace farfield::command {

/// The plain errors of `found`, the field at the sample. Saves the arrays unless `save_as` is empty.
Row plain_error_row(const bench::Case& sum, const bench::Cloud& cloud, const bench::Sample& sample,
                    const Field<double>& found, const std::string& save_as);

/// For the results of `plan`: its choices, the error that its tolerance bounds, and the plain errors.
Row accuracy_row(const bench::Case& sum, const bench::Cloud& cloud, Plan& plan, const bench::Results& results,
                 const std::string& save_as);

}  // namespace farfield::command
