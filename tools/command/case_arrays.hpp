// Saves a case's arrays as NPY, so that another code can be given the same points and judged the same way.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/sample.hpp"

namespace farfield::command {

/// Refuses names that cannot be written, or that belong to an input.
void check_array_files(const std::string& stem, const std::vector<std::filesystem::path>& inputs);

void save_arrays(const std::string& stem, const bench::Case& sum, const bench::Cloud& cloud,
                 const bench::Sample& sample, const bench::Sampled& found, const bench::Sampled& exact);

}  // namespace farfield::command
