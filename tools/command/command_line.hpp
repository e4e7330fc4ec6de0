// The subcommands and their flags.
#pragma once

#include "common.hpp"

namespace farfield::command {

/// Parses the arguments and runs the subcommand. A usage error throws `std::invalid_argument`.
ExitStatus run_command_line(int argc, const char* const* argv);

}  // namespace farfield::command
