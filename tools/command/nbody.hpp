// `farfield nbody`: from a job with initial conditions to a folder of diagnostics, snapshots and a
// checkpoint.
#pragma once

#include "nbody_job.hpp"

namespace farfield::command {

ExitStatus run_nbody(const std::string& file, const NbodyFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
