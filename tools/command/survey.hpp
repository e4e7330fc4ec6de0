// What a study learns from the library before any case runs. Both functions touch the devices.
#pragma once

#include <vector>

#include "case_job.hpp"
#include "report.hpp"

namespace farfield::command {

/// For each case, its "size" and what it would use. Refuses bad options and files, and with `must_fit` throws
/// `MemoryError` for a case that is too large.
Rows survey_cases(const std::vector<JobCase>& cases, bool must_fit);

Row describe_hardware();

/// The lines for people.
void report_hardware(Report& report, const Row& hardware);

}  // namespace farfield::command
