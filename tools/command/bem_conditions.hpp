// What drives a job's boundary value problem: its "conditions" and its "incident" fields.
#pragma once

#include "bem_job.hpp"

namespace farfield::command {

/// Sets both, their words, and whether they make a flow.
void read_conditions(const Job& job, FieldProblem& problem);

}  // namespace farfield::command
