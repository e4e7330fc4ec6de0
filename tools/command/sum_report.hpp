// What `farfield sum` says about its input, and about the run or the dry run.
#pragma once

#include <optional>
#include <vector>

#include "farfield/particles.hpp"
#include "report.hpp"
#include "sum_job.hpp"

namespace farfield::command {

struct SumInput {
  Particles sources;
  std::optional<Particles> targets;
  bool single_results = false;
};

struct SumOutcome {
  Stats stats;
  std::vector<Phase> seconds;
  std::optional<double> energy;  ///< Where the targets are the sources.
  std::optional<double> error;   ///< With `--check`.
  bool passed = true;
};

Report report_dry_run(const SumJob& job, const SumInput& input, const Estimate& estimate);
Report report_run(const SumJob& job, const SumInput& input, const SumOutcome& outcome);

}  // namespace farfield::command
