#include "sum.hpp"

#include <iostream>
#include <stdexcept>

#include "farfield/mesh.hpp"
#include "farfield/results.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "sum_report.hpp"

namespace farfield::command {
namespace {

Particles read_dipoles(const std::filesystem::path& file, std::size_t sources, int threads) {
  Particles dipoles = read_particles(file, threads);
  if (!dipoles.charges.empty()) {
    throw std::invalid_argument(file.string() + ": has the columns " + dipoles.columns +
                                "; dipoles need only three, their moments along x, y and z");
  }
  if (dipoles.size() != sources) {
    throw std::invalid_argument(file.string() + ": has " + std::to_string(dipoles.size()) +
                                " dipoles, but there are " + std::to_string(sources) +
                                " sources; give one for each");
  }
  return dipoles;
}

SumInput read_input(const SumJob& job) {
  const int threads = job.options.threads;
  SumInput input;
  input.sources = job.dipoles ? read_particles(job.sources, threads) : read_sources(job.sources, threads);
  if (job.dipoles) input.dipoles = read_dipoles(*job.dipoles, input.sources.size(), threads);
  if (job.targets) input.targets = read_particles(*job.targets, threads);
  input.single_results = input.sources.single && (!input.dipoles || input.dipoles->single) &&
                         (!input.targets || input.targets->single) &&
                         job.options.tolerance >= tightest_single_tolerance;
  return input;
}

// In extended precision, because the terms of a neutral system all but cancel.
template <Scalar T>
double energy_of(const std::vector<double>& charges, const std::vector<T>& potential) {
  long double sum = 0;
  for (std::size_t index = 0; index < charges.size(); ++index) {
    sum += static_cast<long double>(charges[index]) * potential[index];
  }
  return static_cast<double>(sum / 2);
}

void save(const std::filesystem::path& path, const ResultTable& table, int threads, Progress& progress) {
  const DeferredSignals deferred;
  write_results(path, table, {threads, [&] {
                                progress.tick();
                                return DeferredSignals::pending();
                              }});
}

void save_vtu(const std::filesystem::path& path, const SumInput& input, const ResultTable& table) {
  std::vector<CellData> data = {{"potential", table.potential}};
  if (table.has_gradient) data.push_back({"gradient", table.gradient, 3});
  if (table.has_hessian) data.push_back({"hessian", table.hessian, 9});
  const DeferredSignals deferred;
  write_point_vtu(path, input.targets ? input.targets->positions : input.sources.positions, data);
}

template <Value T>
ExitStatus compute(const SumJob& job, const SumInput& input, Plan& plan, Progress& progress,
                   SumOutcome outcome, bool json) {
  const std::vector<double>& charges = input.sources.charges;
  const Strengths strengths(charges, input.dipoles ? Numbers(input.dipoles->positions) : Numbers());
  progress.start("summing");
  plan.set_points(input.sources.positions,
                  input.targets ? std::optional<Numbers>(input.targets->positions) : std::nullopt);
  const Field<T> field = plan.evaluate_as<T>(strengths);
  outcome.seconds.push_back({"sum", progress.finish()});
  outcome.stats = plan.stats();
  if constexpr (Scalar<T>) {
    if (!input.targets && !input.dipoles) outcome.energy = energy_of(charges, field.potential);
  }

  if (job.check) {
    progress.start("checking");
    const double error = plan.check(field, strengths);
    outcome.seconds.push_back({"check", progress.finish()});
    outcome.error = error;
    outcome.passed = error <= job.options.tolerance;
  }
  if (!outcome.passed) {
    report_run(job, input, outcome).print(json ? std::cout : std::cerr, json);
    std::cerr << "farfield: the measured error exceeds the tolerance, so no results were written\n";
    return ExitStatus::failed;
  }

  const ResultTable table = table_for(job, field);
  if (job.output) {
    progress.start("writing");
    job.writes_vtu() ? save_vtu(*job.output, input, table)
                     : save(*job.output, table, job.options.threads, progress);
    outcome.seconds.push_back({"write", progress.finish()});
  }

  Report report = report_run(job, input, outcome);
  if (!job.output && json) {
    report.json().array("potential", table.potential);
    if (table.has_gradient) report.json().array("gradient", table.gradient, {3});
    if (table.has_hessian) report.json().array("hessian", table.hessian, {3, 3});
  }
  const bool prints_table = !job.output && !json;
  if (prints_table) write_results(std::cout, table, {.threads = job.options.threads});
  report.print(prints_table ? std::cerr : std::cout, json);
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_sum(const SumFlags& flags, const CommonFlags& common) {
  SumJob job = resolve_sum_job(flags, common);
  Progress progress;
  Options options = job.options;
  options.stop_requested = [&] {
    progress.tick();
    return false;
  };
  // The plan comes first, so that a bad option is refused before a large file is read.
  Plan plan(job.kernel.kernel(), options);

  progress.start("reading");
  SumInput input = read_input(job);
  input.softening_note = job.kernel.settle_softening(input.sources, job.sources);
  if (!input.softening_note.empty()) plan = Plan(job.kernel.kernel(), options);
  SumOutcome outcome;
  outcome.seconds.push_back({"read", progress.finish()});

  if (common.dry_run) {
    const auto targets = input.targets ? std::optional(input.targets->size()) : std::nullopt;
    report_dry_run(job, input, plan.estimate(input.sources.size(), targets)).print(std::cout, common.json);
    return ExitStatus::done;
  }
  const auto compute_real = input.single_results ? compute<float> : compute<double>;
  const auto compute_complex =
      input.single_results ? compute<std::complex<float>> : compute<std::complex<double>>;
  return (is_complex(plan.kernel()) ? compute_complex : compute_real)(job, input, plan, progress,
                                                                      std::move(outcome), common.json);
}

}  // namespace farfield::command
