#include "survey.hpp"

#include <map>
#include <stdexcept>
#include <thread>

#include "bench/machine.hpp"
#include "farfield/devices.hpp"

namespace farfield::command {
namespace {

namespace fs = std::filesystem;

std::size_t count_sources(const fs::path& file) {
  if (std::error_code missing; fs::is_other(file, missing)) {
    throw std::invalid_argument(file.string() + ": is read once for each case, so it cannot be a pipe");
  }
  const std::size_t count = read_sources(file, 0).size();
  if (count == 0) throw std::invalid_argument(file.string() + ": has no particles");
  return count;
}

Row survey_case(const JobCase& asked, std::size_t size, bool must_fit) {
  bench::Case sum = asked.sum;
  sum.size = size;
  if (asked.accumulation) sum.options.method = "direct";
  const Plan plan(sum.kernel, sum.options);
  if (must_fit) plan.check_counts(size, sum.separate_targets());
  const Estimate estimate = plan.estimate(size, sum.separate_targets());
  return Row()
      .count("size", size)
      .text("used_method", asked.accumulation ? asked.sum.options.method : estimate.method)
      .text("used_device", estimate.device)
      .count("bytes", estimate.bytes + sum.array_bytes())
      .count("plan_bytes", estimate.bytes)
      .count("array_bytes", sum.array_bytes());
}

}  // namespace

Rows survey_cases(const std::vector<JobCase>& cases, bool must_fit) {
  std::map<fs::path, std::size_t> file_sizes;
  Rows rows;
  for (const JobCase& asked : cases) {
    const fs::path& file = asked.sum.file;
    try {
      if (!file.empty() && !file_sizes.contains(file)) file_sizes[file] = count_sources(file);
      rows.push_back(survey_case(asked, file.empty() ? asked.sum.size : file_sizes[file], must_fit));
    } catch (const std::invalid_argument& error) {
      asked.job.refuse(error.what());
    }
  }
  return rows;
}

Row describe_hardware() {
  const std::vector<DeviceInfo> devices = describe_devices();
  const std::string instruction_set = instruction_sets().front();
  Row hardware;
  hardware.text("cpu", bench::cpu_model())
      .count("logical_cpus", std::thread::hardware_concurrency())
      .count("memory_bytes", devices.front().bytes)
      .text("instruction_set", instruction_set)
      .number("peak_flops_single", bench::peak_flops(instruction_set, true))
      .number("peak_flops_double", bench::peak_flops(instruction_set, false));
  for (const DeviceInfo& device : devices) {
    if (device.name != "cpu") hardware.text(device.name, device.description);
  }
  return hardware;
}

void report_hardware(Report& report, const Row& hardware) {
  const auto text = [&](const char* key) { return to_text(*hardware.find(key)); };
  const auto giga = [&](const char* key) {
    return format_number(hardware.get<double>(key).value_or(0) / 1e9, 3);
  };
  report.line("cpu", text("cpu") + ", " + text("logical_cpus") + " logical CPUs, " +
                         format_bytes(hardware.get<std::size_t>("memory_bytes").value_or(0)));
  report.line("core's peak", giga("peak_flops_single") + " GFLOP/s in single precision, " +
                                 giga("peak_flops_double") + " in double, with " + text("instruction_set"));
  for (const auto& [key, value] : hardware.entries()) {
    if (key.starts_with("cuda")) report.line(key, to_text(value));
  }
}

}  // namespace farfield::command
