// A simulation as a file. docs/formats.md has the layout, which every later release must read.
//
// Forces are not stored, since the same bodies give the same bits again.
#pragma once

#include "fmm/nbody/stepper.hpp"

namespace farfield::nbody {

struct Checkpoint {
  CheckpointInfo info;
  double time_remainder = 0;     ///< What rounding has taken from the time.
  bool default_threads = false;  ///< Their number was the machine's choice.
  Bodies bodies = {};            ///< In the caller's order.
};

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);
Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace farfield::nbody
