#include "info.hpp"

#include <iostream>

#include "farfield/devices.hpp"
#include "job.hpp"
#include "report.hpp"

namespace farfield::command {
namespace {

// "auto" may keep a small sum on the CPU, so it is asked about a large one.
constexpr std::size_t large_sum = 1'000'000;

void report_devices(Report& report) {
  std::vector<JsonObject> described;
  for (const DeviceInfo& device : describe_devices()) {
    report.line(device.name, device.description + "; " + format_bytes(device.bytes) + " available");
    described.emplace_back()
        .text("name", device.name)
        .text("description", device.description)
        .count("bytes", device.bytes);
  }
  report.json().objects("devices", described);
  if (const std::string reason = why_no_gpu(); !reason.empty()) {
    report.line("no GPU", reason);
    report.json().text("why_no_gpu", reason);
  }
}

void report_instruction_sets(Report& report) {
  std::string list;
  for (const std::string& name : instruction_sets()) {
    if (!list.empty()) list += ", ";
    list += name;
  }
  report.line("instruction sets", list);
  report.json().texts("instruction_sets", instruction_sets());
}

}  // namespace

ExitStatus run_info(const CommonFlags& flags) {
  Options options;
  choose_device(flags, Job(), options);
  const std::string chosen = Plan(Laplace{}, options).estimate(large_sum).device;

  Report report;
  report.line("version", version());
  report.json().text("version", version());
  report_devices(report);
  report_instruction_sets(report);
  report.line("chosen device", chosen);
  report.json().text("device", chosen);
  report.print(std::cout, flags.json);
  return ExitStatus::done;
}

}  // namespace farfield::command
