// `farfield bench`: the time, error and memory of each case of a job, each in a fresh process.
#pragma once

#include "common.hpp"
#include "study_flags.hpp"

namespace farfield::command {

ExitStatus run_bench(const StudyFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
