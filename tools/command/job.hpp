// A job: a JSON object, with comments allowed, whose keys are a subcommand's arguments.
//
// A key that is absent or null gives nothing. A value of the wrong type is refused, naming the file and key.
#pragma once

#include <array>
#include <complex>
#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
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
  [[nodiscard]] bool has_list(const std::string& key) const;
  /// Those that give something, in alphabetical order.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  /// A number, a pair `[re, im]`, or a text such as "5+2i".
  [[nodiscard]] std::optional<std::complex<double>> complex_number(const std::string& key) const;
  /// Whether the value is a list of two numbers.
  [[nodiscard]] bool has_pair(const std::string& key) const;
  /// A list of exactly so many.
  template <std::size_t size>
  [[nodiscard]] std::optional<std::array<double, size>> numbers(const std::string& key) const {
    std::array<double, size> values{};
    return read_numbers(key, values) ? std::optional(values) : std::nullopt;
  }
  [[nodiscard]] std::optional<int> count(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  /// A relative path starts from the job's folder.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& key) const;
  /// Nothing unless the value is an object.
  [[nodiscard]] std::optional<Job> section(const std::string& key) const;
  /// The objects in a list. An empty list is refused.
  [[nodiscard]] std::vector<Job> sections(const std::string& key) const;

  // These four refuse a key that gives nothing.

  /// What one of the functions above reads: `job.needed(&Job::number, "speed")`.
  template <class T>
  [[nodiscard]] T needed(std::optional<T> (Job::*read)(const std::string&) const,
                         const std::string& key) const {
    if (std::optional<T> value = (this->*read)(key)) return *std::move(value);
    refuse('"' + key + "\" needs a value");
  }
  [[nodiscard]] double positive(const std::string& key) const;
  /// One of the `known` words, which the job may write in any case.
  [[nodiscard]] std::string choice(const std::string& key, const std::vector<std::string>& known) const;
  /// A section. The `example` of one is for the message.
  [[nodiscard]] Job object(const std::string& key, const std::string& example) const;

  /// Where the value is a list, a job for each item, in which the key has that item. Otherwise this job
  /// alone.
  [[nodiscard]] std::vector<Job> each(const std::string& key) const;
  /// This section, with the keys of the job around it wherever it has none of its own.
  [[nodiscard]] Job with_defaults(const Job& outer) const;

  /// Throws `std::invalid_argument`, with the file's name in front.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  [[nodiscard]] const nlohmann::json* find(const std::string& key) const;
  bool read_numbers(const std::string& key, std::span<double> values) const;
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
