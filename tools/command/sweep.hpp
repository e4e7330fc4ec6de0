// `farfield sweep`: the error of each case of a job, against its tolerance, degree or way of adding.
#pragma once

#include "common.hpp"
#include "study_flags.hpp"

namespace farfield::command {

ExitStatus run_sweep(const StudyFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
