// The kernels of a boundary element job: one, a list, or one for each of some frequencies.
#pragma once

#include "bem_job.hpp"

namespace farfield::command {

std::vector<SweepStep> read_steps(const Job& job);

}  // namespace farfield::command
