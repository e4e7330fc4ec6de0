#include "bem.hpp"

#include <algorithm>
#include <iostream>

#include "bem_outline.hpp"
#include "bem_record.hpp"
#include "progress.hpp"

namespace farfield::command {
namespace {

/// "solution 2, k 5, iterations 12, residual 3.1e-05, ..."
std::string in_words(const BemResult& result) {
  std::string text;
  const Row all = Row(result.labels).add(result.summary);
  for (auto [key, value] : all.entries()) {
    std::replace(key.begin(), std::ranges::find(key, ' '), '_', ' ');  // A group's name may follow.
    const auto* number = std::get_if<double>(&value);
    text += (text.empty() ? "" : ", ") + key + ' ' +
            (number == nullptr ? to_text(value) : format_number(*number, key == "residual" ? 2 : 5)) +
            (key.ends_with("level") ? " dB" : "");
  }
  return text;
}

class BemRun {
 public:
  BemRun(const BemJob& job, BemRecord& record, bool quiet) : job_(job), record_(record), quiet_(quiet) {}

  void operator()(const CapacitanceProblem& problem) {
    const bem::Capacitance found =
        capacitance(job_.scene.mesh, problem.conductors, problem.dielectrics, options(""));
    record_.add_matrix(found);
    keep(result_of(job_, found), found.stats);
  }

  /// A sweep goes on past a step that fails.
  void operator()(const FieldProblem& problem) {
    if (problem.steps.size() == 1) return solve_step(problem, 0);
    for (std::size_t step = 0; step < problem.steps.size(); ++step) {
      try {
        solve_step(problem, step);
      } catch (const std::exception& error) {
        // Bad input that only a solve finds is found by the first.
        if (step == 0 && dynamic_cast<const std::invalid_argument*>(&error) != nullptr) throw;
        progress_.finish();
        record_.add_failure("at " + describe(problem.steps[step]) + ": " + error.what());
        std::cerr << "farfield: " << record_.failures().back() << '\n';
      }
      if (step + 1 < problem.steps.size()) record_.save(false);
    }
  }

 private:
  /// The job's, with progress shown after `prefix`.
  bem::Options options(const std::string& prefix) {
    progress_.start(prefix + "setting up");
    bem::Options shown = job_.options;
    shown.stop_requested = [this] {
      progress_.tick();
      return false;
    };
    shown.progress = [this, prefix](const bem::Progress& now) {
      progress_.restate(prefix + (now.stage != "iterating"
                                      ? "setting up the " + now.stage
                                      : "iteration " + std::to_string(now.iteration) + ", residual " +
                                            format_number(now.residual, 2)));
    };
    return shown;
  }

  void solve_step(const FieldProblem& problem, std::size_t step) {
    const std::size_t steps = problem.steps.size();
    const std::string prefix =
        steps > 1 ? std::to_string(step + 1) + " of " + std::to_string(steps) + ": " : "";
    const bem::Options shown = options(prefix);
    const Kernel kernel = problem.steps[step].kernel.kernel();
    const Mesh& mesh = job_.scene.mesh;
    if (!problem.monostatic.empty())
      return keep(result_of(job_, step, monostatic(kernel, mesh, radar_waves(job_), shown)), {});
    const std::vector<bem::Solution> solutions =
        problem.incidents.empty()
            ? std::vector{solve(kernel, mesh, problem.conditions, problem.side, {}, shown)}
            : solve_each(kernel, mesh, problem.conditions, problem.side, problem.incidents, shown);
    for (std::size_t index = step * solutions.size(); const bem::Solution& solution : solutions) {
      progress_.restate(prefix + "evaluating the field");
      keep(result_of(job_, index++, solution, shown.stop_requested), solution.stats());
    }
  }

  void keep(BemResult result, const bem::Stats& stats) {
    result.summary.number("seconds", progress_.finish());
    if (!quiet_) std::cout << in_words(result) << '\n' << std::flush;
    progress_.start("writing");
    record_.add(result, stats);
  }

  const BemJob& job_;
  BemRecord& record_;
  bool quiet_;
  Progress progress_;
};

}  // namespace

ExitStatus run_bem(const std::string& file, const BemFlags& flags, const CommonFlags& common) {
  if (!Job::is_job_file(file)) {
    throw std::invalid_argument(
        file + R"(: is not a .json job; one such as {"mesh": "part.stl", "capacitance": {}} names the mesh)");
  }
  Progress progress;
  progress.start("reading");
  const Job keys(file);
  const BemJob job = read_bem_job(keys, flags, common);
  const std::vector<BemOutput> outputs = read_outputs(file, keys, job, flags);
  Report outline = outline_bem(job, outputs);
  progress.finish();
  if (common.dry_run) {
    outline.json().flag("dry_run", true);
    outline.print(std::cout, common.json);
    return ExitStatus::done;
  }
  if (!common.json) {
    outline.print(std::cout, false);
    std::cout << '\n' << std::flush;
  }

  BemRecord record(job, outputs, outline.json(), common.json);
  std::visit(BemRun(job, record, common.json), job.problem);
  record.save(true);
  record.print(std::cout);
  return record.failures().empty() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace farfield::command
