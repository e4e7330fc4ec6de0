// `farfield info`: the version, and what this machine can run.
#pragma once

#include "common.hpp"

namespace farfield::command {

ExitStatus run_info(const CommonFlags& flags);

}  // namespace farfield::command
