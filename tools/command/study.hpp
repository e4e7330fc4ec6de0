// What `bench` and `sweep` share: a job is checked in full, each case gives a row, and the rows are reported.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "case_job.hpp"
#include "progress.hpp"
#include "study_flags.hpp"
#include "table.hpp"

namespace farfield::command {

/// It touches a device only in child processes, so that its user may start more of them.
class Study {
 public:
  /// Refuses whatever is wrong with any case or output.
  Study(StudyKind kind, const StudyFlags& flags, const CommonFlags& common);

  [[nodiscard]] const std::vector<JobCase>& cases() const { return cases_; }
  /// The earlier results, if the flags or the job name any.
  [[nodiscard]] const std::optional<std::filesystem::path>& compared() const { return compared_; }

  [[nodiscard]] ExitStatus dry_run() const;

  /// Is given the start of the names under which to save the case's arrays; empty where they are not wanted.
  using Measure = std::function<Row(const JobCase&, const std::string& save_as)>;

  /// A row for each case: the request, then the measurements or a "failure".
  Rows run(const Measure& measure);

  /// Runs `work` in a child process, and keeps the progress line going.
  Rows in_child(const std::function<Rows()>& work);

  /// A column for each key of the request in which the cases differ, followed by `measured`.
  [[nodiscard]] std::vector<Column> columns(const std::vector<Column>& measured) const;

  /// Writes the outputs, and prints `tables` or the JSON object.
  [[nodiscard]] ExitStatus finish(const Rows& rows, const std::string& tables) const;

 private:
  void choose_files(const Job& job, const StudyFlags& flags);
  void survey();
  [[nodiscard]] std::string save_as(std::size_t index) const;
  [[nodiscard]] bool varies(const std::string& key) const;
  void print(const JsonObject& json, const std::string& tables) const;
  [[nodiscard]] JsonObject json_of(const Rows& rows) const;

  CommonFlags common_;
  std::vector<JobCase> cases_;
  std::vector<std::filesystem::path> outputs_;
  std::optional<std::filesystem::path> compared_;
  std::optional<std::filesystem::path> save_folder_;
  Row hardware_;
  Rows requests_;
  Rows estimates_;
  Progress progress_;
};

}  // namespace farfield::command
