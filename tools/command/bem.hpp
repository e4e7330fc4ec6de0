// `farfield bem`: from a job with a mesh to fields, far fields or a capacitance matrix.
#pragma once

#include "bem_job.hpp"

namespace farfield::command {

ExitStatus run_bem(const std::string& file, const BemFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
