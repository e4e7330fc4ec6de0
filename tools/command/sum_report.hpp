// What `farfield sum` says about its input, and about the run or the dry run.
#pragma once

#include <optional>
#include <vector>

#include "farfield/particles.hpp"
#include "farfield/results.hpp"
#include "report.hpp"
#include "sum_job.hpp"

namespace farfield::command {

struct SumInput {
  Particles sources;
  std::optional<Particles> dipoles;  ///< Their moments are its positions.
  std::optional<Particles> targets;
  bool single_results = false;
  std::string softening_note;
};

struct SumOutcome {
  Stats stats;
  std::vector<Phase> seconds;
  std::optional<double> energy;  ///< Of real charges alone, where the targets are the sources.
  std::optional<double> error;   ///< With `--check`.
  bool passed = true;
};

/// The table of the job's results, for their `field`.
ResultTable table_for(const SumJob& job, ResultTable field);

Report report_dry_run(const SumJob& job, const SumInput& input, const Estimate& estimate);
Report report_run(const SumJob& job, const SumInput& input, const SumOutcome& outcome);

}  // namespace farfield::command
