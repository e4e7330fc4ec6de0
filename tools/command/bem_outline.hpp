// What `farfield bem` understood of its job, which it says before any work.
#pragma once

#include "bem_outputs.hpp"
#include "report.hpp"

namespace farfield::command {

/// Refuses what the library would, at any step of a sweep.
Report outline_bem(const BemJob& job, const std::vector<BemOutput>& outputs);

/// "500 Hz (k = 9.159)", "k = 5" or "laplace".
std::string describe(const SweepStep& step);

}  // namespace farfield::command
