// A job: a JSON object, with comments allowed, whose keys are a subcommand's arguments.
//
// A key that is absent or null gives nothing. A value of the wrong type is refused, naming the file and key.
#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace farfield::command {

class Job {
 public:
  /// A job with no keys, for a run described by flags alone.
  Job() = default;
  explicit Job(const std::filesystem::path& file);

  /// Whether the name ends in .json or .jsonc.
  static bool is_job_file(const std::filesystem::path& file);

  /// Refuses any other key, suggesting the nearest.
  void allow_only(const std::vector<std::string>& keys) const;

  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  [[nodiscard]] std::optional<int> count(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  /// A relative path starts from the job's folder.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& key) const;
  /// Nothing unless the value is an object.
  [[nodiscard]] std::optional<Job> section(const std::string& key) const;

  /// Throws `std::invalid_argument`, with the file's name in front.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  [[nodiscard]] const nlohmann::json* find(const std::string& key) const;
  [[noreturn]] void refuse_type(const std::string& key, const std::string& expected) const;

  std::filesystem::path file_;
  std::string section_;  ///< For messages: `in "kernel": `.
  std::shared_ptr<const nlohmann::json> object_;
};

}  // namespace farfield::command
