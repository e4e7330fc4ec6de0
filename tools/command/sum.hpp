// `farfield sum`: the field of a file of charges, at the charges themselves or at other targets.
#pragma once

#include "common.hpp"
#include "sum_job.hpp"

namespace farfield::command {

ExitStatus run_sum(const SumFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
