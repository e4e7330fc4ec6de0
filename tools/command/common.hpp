// What every subcommand takes, and how it ends.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "farfield/particles.hpp"
#include "farfield/plan.hpp"

namespace farfield::command {

class Job;

enum class ExitStatus { done = 0, failed = 1, bad_input = 2 };

/// Rounding to float would use up a tighter tolerance.
inline constexpr double tightest_single_tolerance = 1e-6;

/// What is empty was not given, and falls to the job or to the default.
struct CommonFlags {
  std::optional<std::string> device;
  std::optional<int> threads;
  bool json = false;
  bool dry_run = false;
};

/// Sets the device and the threads from the flags, or else from the job.
void choose_device(const CommonFlags& flags, const Job& job, Options& options);

/// Refuses a file without charges.
Particles read_sources(const std::filesystem::path& file, int threads);

/// Refuses an output that is one of the inputs, under whatever name.
void check_spares_inputs(const std::filesystem::path& output,
                         const std::vector<std::filesystem::path>& inputs);

}  // namespace farfield::command
