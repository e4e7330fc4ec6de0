#include "study.hpp"

#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "bench/child_process.hpp"
#include "case_arrays.hpp"
#include "farfield/devices.hpp"
#include "report.hpp"
#include "result_file.hpp"
#include "survey.hpp"

namespace farfield::command {
namespace {

namespace fs = std::filesystem;

Row labelled(const Row& request) { return Row().text("code", "farfield").add(request); }

/// Empty for a case that went well.
std::string fault_of(const Row& row) {
  if (row.get<bool>("passed") != false) return row.get<std::string>("failure").value_or("");
  return "the error, " + format_number(row.get<double>("error").value_or(0), 3) + ", exceeds the tolerance";
}

}  // namespace

Study::Study(StudyKind kind, const StudyFlags& flags, const CommonFlags& common) : common_(common) {
  const Job job(flags.job, "cases");
  std::vector<std::string> other_keys = {"output", "save"};
  if (kind == StudyKind::bench) other_keys.emplace_back("compare");
  cases_ = read_cases(job, kind, common, other_keys);
  choose_files(job, flags);
  survey();
}

void Study::choose_files(const Job& job, const StudyFlags& flags) {
  for (const Job& chosen : job.each("output")) {
    if (const std::optional<fs::path> output = chosen.path("output")) outputs_.push_back(*output);
  }
  if (!flags.outputs.empty()) outputs_.assign(flags.outputs.begin(), flags.outputs.end());
  std::erase(outputs_, "-");
  compared_ = job.path("compare");
  if (flags.compare) compared_ = *flags.compare;
  save_folder_ = job.path("save");

  std::vector<fs::path> inputs = {flags.job, compared_.value_or("")};
  for (const JobCase& asked : cases_) {
    if (std::ranges::find(inputs, asked.sum.file) == inputs.end()) inputs.push_back(asked.sum.file);
  }
  for (const fs::path& output : outputs_) {
    check_spares_inputs(output, inputs);
    check_result_file(output);
  }
  for (std::size_t index = 0; save_folder_ && index < cases_.size(); ++index) {
    check_array_files(save_as(index), inputs);
  }
}

void Study::survey() {
  progress_.start("checking the job");
  estimates_ = in_child([&] { return survey_cases(cases_, !common_.dry_run); });
  hardware_ = in_child([] { return Rows{describe_hardware()}; }).front();
  progress_.finish();
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    cases_[index].sum.size = estimates_[index].get<std::size_t>("size").value_or(0);
    requests_.push_back(request_row(cases_[index]));
  }
}

std::string Study::save_as(std::size_t index) const {
  return save_folder_ ? (*save_folder_ / std::to_string(index + 1)).string() : "";
}

Rows Study::in_child(const std::function<Rows()>& work) {
  return decode(bench::in_child_process([&] { return encode(work()); }, [&] { progress_.tick(); }));
}

ExitStatus Study::dry_run() const {
  Rows rows;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    rows.push_back(labelled(requests_[index]).add(estimates_[index]));
  }
  const std::vector<Column> estimated = {
      {"used_method", "runs"}, {"used_device", "on"}, {"bytes", "memory", Style::bytes}};
  print(json_of(rows).flag("dry_run", true),
        format_table("Dry run: no case was run, and nothing was written", columns(estimated), rows));
  return ExitStatus::done;
}

Rows Study::run(const Measure& measure) {
  Rows rows;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    progress_.start("case " + std::to_string(index + 1) + " of " + std::to_string(cases_.size()));
    Row& row = rows.emplace_back(labelled(requests_[index]));
    // One case's failure must not cost a long job its other results.
    try {
      row.add(measure(cases_[index], save_as(index)));
    } catch (const std::exception& error) {
      row.text("failure", error.what());
    }
  }
  progress_.finish();
  return rows;
}

bool Study::varies(const std::string& key) const {
  const Row::Value* first = requests_.front().find(key);
  return std::ranges::any_of(requests_, [&](const Row& row) {
    const Row::Value* value = row.find(key);
    return first == nullptr || value == nullptr || *value != *first;
  });
}

std::vector<Column> Study::columns(const std::vector<Column>& measured) const {
  std::vector<Column> columns;
  for (const std::string& key : keys_of(requests_)) {
    if (varies(key)) columns.push_back({key, key});
  }
  columns.insert(columns.end(), measured.begin(), measured.end());
  return columns;
}

JsonObject Study::json_of(const Rows& rows) const {
  std::vector<JsonObject> objects(rows.size());
  std::ranges::transform(rows, objects.begin(), &Row::json);
  return JsonObject()
      .text("version", version())
      .object("hardware", hardware_.json())
      .objects("rows", objects);
}

void Study::print(const JsonObject& json, const std::string& tables) const {
  if (common_.json) return json.print(std::cout);
  std::string shared;
  for (const auto& [key, value] : requests_.front().entries()) {
    if (!varies(key)) shared.append(shared.empty() ? "" : ", ").append(key + " ").append(to_text(value));
  }
  Report report;
  report.line("version", version());
  report_hardware(report, hardware_);
  report.line("every case", shared);
  for (const fs::path& output : outputs_) report.line("output", output.string());
  report.print(std::cout, false);
  std::cout << tables;
}

ExitStatus Study::finish(const Rows& rows, const std::string& tables) const {
  const bool passed = std::ranges::all_of(rows, [](const Row& row) { return fault_of(row).empty(); });
  JsonObject json = json_of(rows);
  json.flag("passed", passed);
  // The tables come first, so that a full disk does not lose the measurements. The object cannot, since a
  // failure prints one of its own.
  if (!common_.json) print(json, tables);
  for (const fs::path& output : outputs_) write_result_file(output, json, rows);
  if (common_.json) print(json, tables);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::string fault = fault_of(rows[index]);
    if (!fault.empty()) std::cerr << "farfield: case " << index + 1 << ": " << fault << '\n';
  }
  return passed ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace farfield::command
