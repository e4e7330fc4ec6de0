// The flags of `bench` and `sweep`, which override the job's keys of the same names.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace farfield::command {

struct StudyFlags {
  std::string job;
  std::vector<std::string> outputs;
  std::optional<std::string> compare;
};

}  // namespace farfield::command
