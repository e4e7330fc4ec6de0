// The cases of a `bench` or `sweep` job: the product of its lists, for each entry of its "cases".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/case.hpp"
#include "bench/laplace_sum.hpp"
#include "common.hpp"
#include "job.hpp"
#include "kernel_choice.hpp"
#include "row.hpp"

namespace farfield::command {

enum class StudyKind { bench, sweep };

struct JobCase {
  Job job;  ///< With one value for each key.
  bench::Case sum;
  KernelChoice kernel;
  /// Set where the method is one of the sweep's own direct sums rather than the library's.
  std::optional<bench::Accumulation> accumulation;
};

/// Refuses a bad key, type or name. `other_keys` are allowed outside "cases". Touches no device.
std::vector<JobCase> read_cases(const Job& job, StudyKind kind, const CommonFlags& flags,
                                const std::vector<std::string>& other_keys);

/// One value for each key, as in a row of results.
JobCase read_case(const Job& job, const KernelChoice& kernel, StudyKind kind, const CommonFlags& flags);

/// What was asked for. Cases with equal rows do the same work.
Row request_row(const JobCase& asked);

}  // namespace farfield::command
