// What a job reports of a solution: the library's fields, and the speeds and levels that follow from them.
#pragma once

#include "bem_job.hpp"
#include "field_table.hpp"

namespace farfield::command {

/// The tables keep views of the job's mesh and points.
struct BemResult {
  std::size_t index = 0;  ///< Among the job's solutions.
  Row labels = {};        ///< What tells it from them.
  Row summary = {};
  FieldTable surface;
  std::optional<FieldTable> points = {};
  std::optional<FieldTable> far_field = {};
};

/// The same keys for every solution of a job, and none where there is only one.
Row labels_of(const FieldProblem& problem, std::size_t index);

/// `tick` is called often.
BemResult result_of(const BemJob& job, std::size_t index, const bem::Solution& solution,
                    const std::function<bool()>& tick);
BemResult result_of(const BemJob& job, const bem::Capacitance& capacitance);

/// Those of a monostatic job, with its directions running fastest, and the result of their cross-sections.
std::vector<bem::PlaneWave> radar_waves(const BemJob& job);
BemResult result_of(const BemJob& job, std::size_t index, const std::vector<double>& sections);

}  // namespace farfield::command
