#include "sum_report.hpp"

#include "row.hpp"

namespace farfield::command {
namespace {

void report_file(Report& report, const std::string& role, const std::filesystem::path& path,
                 const Particles& particles) {
  report.line(role, std::to_string(particles.size()) + " from " + path.string() + " (" + particles.format +
                        ": " + particles.columns + ")");
  report.json().object(role, JsonObject()
                                 .text("file", path.string())
                                 .count("count", particles.size())
                                 .text("format", particles.format)
                                 .text("columns", particles.columns));
}

std::string describe_sum(const SumJob& job) {
  const bool gradient = job.options.gradient;
  return job.kernel.description() + " potential" +
         (job.options.hessian ? (gradient ? ", gradient and Hessian" : " and Hessian")
                              : (gradient ? " and gradient" : ""));
}

Report report_request(const SumJob& job, const SumInput& input) {
  Report report;
  report_file(report, "sources", job.sources, input.sources);
  if (job.dipoles && input.dipoles) report_file(report, "dipoles", *job.dipoles, *input.dipoles);
  if (job.targets && input.targets) report_file(report, "targets", *job.targets, *input.targets);

  const std::string precision = input.single_results ? "single" : "double";
  report.line("sum", describe_sum(job) + ", tolerance " + format_number(job.options.tolerance, 6) +
                         ", results in " + precision + " precision");
  job.kernel.row().add_to(report.json());
  if (!input.softening_note.empty()) {
    report.line("softening", input.softening_note);
    report.json().text("softening_note", input.softening_note);
  }
  const ResultTable table = is_complex(job.kernel.kernel()) ? ResultTable(Field<std::complex<double>>{})
                                                            : ResultTable(Field<double>{});
  report.json()
      .number("tolerance", job.options.tolerance)
      .text("precision", precision)
      .texts("columns", column_names(table_for(job, table)));
  return report;
}

void report_output(Report& report, const std::filesystem::path& output) {
  report.line("output", output.string());
  report.json().text("output", output.string());
}

std::size_t array_bytes(const SumJob& job, const SumInput& input) {
  const auto bytes_of = [](const Particles& particles) {
    return sizeof(double) * (particles.positions.size() + particles.charges.size() +
                             particles.velocities.size() + particles.softening.size());
  };
  const std::size_t rows = input.targets ? input.targets->size() : input.sources.size();
  const std::size_t row_bytes = (1 + (job.options.gradient ? 3 : 0) + (job.options.hessian ? 9 : 0)) *
                                (is_complex(job.kernel.kernel()) ? 2 : 1) *
                                (input.single_results ? sizeof(float) : sizeof(double));
  return bytes_of(input.sources) + (input.dipoles ? bytes_of(*input.dipoles) : 0) +
         (input.targets ? bytes_of(*input.targets) : 0) + rows * row_bytes;
}

void report_stats(Report& report, const Stats& stats) {
  std::string method = stats.method;
  if (stats.degree > 0) {
    method += ", degree " + std::to_string(stats.degree) + ", " + std::to_string(stats.levels) + " levels";
  }
  std::string device = stats.device;
  if (!stats.instruction_set.empty()) {
    device += ", " + stats.instruction_set + ", " + std::to_string(stats.threads) +
              (stats.threads == 1 ? " thread" : " threads");
  }
  report.line("method", method);
  report.line("device", device);

  JsonObject phases;
  for (const Phase& phase : stats.seconds) phases.number(phase.name, phase.seconds);
  report.json().text("method", stats.method).text("device", stats.device);
  report.json().object("stats", JsonObject()
                                    .text("instruction_set", stats.instruction_set)
                                    .count("threads", stats.threads)
                                    .text("precision", stats.precision)
                                    .count("degree", stats.degree)
                                    .count("passes", stats.passes)
                                    .count("levels", stats.levels)
                                    .count("boxes", stats.boxes)
                                    .count("leaves", stats.leaves)
                                    .count("bytes", stats.bytes)
                                    .object("seconds", phases));
}

void report_seconds(Report& report, const std::vector<Phase>& stages) {
  std::string text;
  JsonObject seconds;
  for (const Phase& stage : stages) {
    if (!text.empty()) text += ", ";
    text += stage.name + " " + format_number(stage.seconds, 3);
    seconds.number(stage.name, stage.seconds);
  }
  report.line("seconds", text);
  report.json().object("seconds", seconds);
}

}  // namespace

ResultTable table_for(const SumJob& job, ResultTable field) {
  field.has_gradient = job.options.gradient;
  field.has_hessian = job.options.hessian;
  return field;
}

Report report_dry_run(const SumJob& job, const SumInput& input, const Estimate& estimate) {
  Report report = report_request(job, input);
  const std::size_t arrays = array_bytes(job, input);
  report.line("method", estimate.method);
  report.line("device", estimate.device);
  report.line("memory", format_bytes(estimate.bytes + arrays) + ": " + format_bytes(estimate.bytes) +
                            " for the plan, " + format_bytes(arrays) + " for the particles and results");
  report.json()
      .text("method", estimate.method)
      .text("device", estimate.device)
      .count("bytes", estimate.bytes + arrays)
      .count("plan_bytes", estimate.bytes)
      .count("array_bytes", arrays)
      .flag("dry_run", true);
  if (job.output) report_output(report, *job.output);
  report.line("dry run", "nothing was computed or written");
  return report;
}

Report report_run(const SumJob& job, const SumInput& input, const SumOutcome& outcome) {
  Report report = report_request(job, input);
  report_stats(report, outcome.stats);
  report_seconds(report, outcome.seconds);
  if (outcome.error) {
    report.line("error", format_number(*outcome.error, 3) + " against a direct sum, " +
                             (outcome.passed ? "within" : "ABOVE") + " the tolerance");
    report.json().number("error", *outcome.error).flag("passed", outcome.passed);
  }
  if (outcome.energy) {
    report.line("energy", format_number(*outcome.energy, 12));
    report.json().number("energy", *outcome.energy);
  }
  if (job.output && outcome.passed) report_output(report, *job.output);
  return report;
}

}  // namespace farfield::command
