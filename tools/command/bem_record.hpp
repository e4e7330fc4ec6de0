// A job's results as they come: into the files that are each solution's own, and those that all of them
// share.
#pragma once

#include <chrono>

#include "bem_outputs.hpp"

namespace farfield::command {

class BemRecord {
 public:
  /// Keeps references to the first two. `outline` leads the JSON object.
  BemRecord(const BemJob& job, const std::vector<BemOutput>& outputs, JsonObject outline, bool prints_json);

  void add(const BemResult& result, const bem::Stats& stats);
  void add_matrix(const bem::Capacitance& capacitance);
  /// Of one step of a sweep.
  void add_failure(const std::string& message);
  [[nodiscard]] const std::vector<std::string>& failures() const { return failures_; }

  /// Writes the shared files anew. Unless `now`, it waits until that is a small part of the time.
  void save(bool now);
  /// The JSON object, or else the matrix and the tables that go to no file.
  void print(std::ostream& stream) const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool has_output(Content content, const std::string& extension = "") const;
  /// Whether a table goes to standard output, for want of a file.
  [[nodiscard]] bool prints(Content content) const;
  [[nodiscard]] JsonObject json() const;
  [[nodiscard]] std::string text_of(const BemOutput& output) const;

  const BemJob& job_;
  const std::vector<BemOutput>& outputs_;
  JsonObject outline_;
  bool prints_json_;
  Rows summaries_;
  std::vector<JsonObject> solutions_;
  std::map<Content, std::string> tables_;  ///< As CSV.
  std::string matrix_for_people_;
  std::vector<std::string> failures_;
  Clock::time_point next_save_;
};

}  // namespace farfield::command
