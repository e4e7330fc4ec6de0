// A job: a JSON object, with comments allowed, whose keys are a subcommand's arguments.
//
// A key that is absent or null gives nothing. A value of the wrong type is refused, naming the file and key.
#pragma once

#include <complex>
#include <filesystem>
#include <map>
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
  /// With a `list_key`, a file that holds a list is read as an object with that one key.
  explicit Job(const std::filesystem::path& file, const std::string& list_key = "");

  /// Whether the name ends in .json or .jsonc.
  static bool is_job_file(const std::filesystem::path& file);

  /// Refuses any other key, suggesting the nearest.
  void allow_only(const std::vector<std::string>& keys) const;

  [[nodiscard]] bool has(const std::string& key) const { return find(key) != nullptr; }
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  /// A number, a pair `[re, im]`, or a text such as "5+2i".
  [[nodiscard]] std::optional<std::complex<double>> complex_number(const std::string& key) const;
  /// Whether the value is a list of two numbers.
  [[nodiscard]] bool has_pair(const std::string& key) const;
  [[nodiscard]] std::optional<int> count(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  /// A relative path starts from the job's folder.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& key) const;
  /// Nothing unless the value is an object.
  [[nodiscard]] std::optional<Job> section(const std::string& key) const;
  /// The objects in a list. An empty list is refused.
  [[nodiscard]] std::vector<Job> sections(const std::string& key) const;

  /// Where the value is a list, a job for each item, in which the key has that item. Otherwise this job
  /// alone.
  [[nodiscard]] std::vector<Job> each(const std::string& key) const;
  /// This section, with the keys of the job around it wherever it has none of its own.
  [[nodiscard]] Job with_defaults(const Job& outer) const;

  /// Throws `std::invalid_argument`, with the file's name in front.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  [[nodiscard]] const nlohmann::json* find(const std::string& key) const;
  [[nodiscard]] Job inner(const nlohmann::json& object, const std::string& place) const;
  [[noreturn]] void refuse_type(const std::string& key, const std::string& expected) const;

  std::filesystem::path file_;
  std::string section_;  ///< For messages: `in "kernel": `.
  std::shared_ptr<const nlohmann::json> object_;
  /// These stand in for the object's own values. They are parts of the same file, which `object_` keeps
  /// alive.
  std::map<std::string, const nlohmann::json*> replaced_;
};

}  // namespace farfield::command
