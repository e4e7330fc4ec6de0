// The subcommands and their flags.
#pragma once

#include <span>

#include "common.hpp"

namespace farfield::command {

/// Parses the arguments and runs the subcommand. A usage error throws `std::invalid_argument`.
ExitStatus run_command_line(std::span<char* const> words);

}  // namespace farfield::command
