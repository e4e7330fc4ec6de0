#include "nbody.hpp"

#include <cmath>
#include <iomanip>
#include <iostream>
#include <utility>

#include "nbody_folder.hpp"
#include "progress.hpp"
#include "signals.hpp"

namespace farfield::command {
namespace {

/// The table on standard output has about this many.
constexpr std::uint64_t printed_rows = 20;

/// "42 s", "12 min", "3.5 h".
std::string format_time(double seconds) {
  if (seconds < 99.5) return format_number(std::ceil(seconds), 3) + " s";
  return seconds < 5970 ? format_number(seconds / 60, 2) + " min" : format_number(seconds / 3600, 3) + " h";
}

Row diagnostics_of(const StartedRun& run) {
  const auto [energy, momentum, spin] = run.simulation.totals();
  const nbody::Energy& first = run.notes.start_energy;
  // A total near 0, as on a parabola, is no measure of its error.
  const double scale = std::max(std::fabs(first.total), (first.kinetic - first.potential) / 10);
  Row row;
  row.count("step", run.notes.step)
      .number("time", run.simulation.time())
      .number("kinetic", energy.kinetic)
      .number("potential", energy.potential)
      .number("total", energy.total)
      .number("energy_error", energy.total == first.total ? 0 : (energy.total - first.total) / scale)
      .number("virial_ratio", 2 * energy.kinetic / std::fabs(energy.potential));
  for (int axis = 0; axis < 3; ++axis) row.number({'p', "xyz"[axis]}, momentum[axis]);
  for (int axis = 0; axis < 3; ++axis) row.number({'l', "xyz"[axis]}, spin[axis]);
  return row.number("suggested_dt", run.simulation.suggested_dt())
      .count("leapfrog_steps", run.simulation.steps());
}

void print_cells(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) std::cout << ' ' << std::setw(12) << cell;
  std::cout << '\n' << std::flush;
}

void report_schedule(Report& report, const Schedule& schedule, bool adaptive) {
  report.line("steps", std::to_string(schedule.steps) + " of " + format_number(schedule.dt, 6) +
                           (adaptive ? ", each halved as often as the forces need" : ""));
  report.json().count("steps", schedule.steps).number("dt", schedule.dt);
}

void report_place(Report& report, const std::string& method, const std::string& device, std::size_t bytes) {
  report.line("method", method);
  report.line("device", device);
  report.line("memory", format_bytes(bytes));
  report.json().text("method", method).text("device", device).count("bytes", bytes);
}

class NbodyRun {
 public:
  NbodyRun(const NbodyJob& job, StartedRun& run, Progress& progress, bool quiet)
      : job_(job),
        run_(run),
        schedule_(job.schedule(run.notes.dt)),
        folder_(job, run),
        progress_(progress),
        quiet_(quiet) {}

  /// Whether it reached the end, or else was stopped by a signal. Either way it leaves a checkpoint.
  bool to_end() {
    if (!quiet_) print_cells({"step", "time", "kinetic", "potential", "total", "energy error", "time left"});

    record();
    while (step() < schedule_.steps && !DeferredSignals::pending() && take_step()) record();
    progress_.finish();
    if (saved_after_ != run_.simulation.steps()) folder_.save_checkpoint();
    return step() == schedule_.steps;
  }

  void report(Report& report) const {
    const Row last = diagnostics_of(run_);
    report.line("energy error", format_number(last.get<double>("energy_error").value_or(0), 3) +
                                    " at the end, " + format_number(run_.notes.worst_energy_error, 3) +
                                    " at most");
    report.line("seconds", format_number(seconds(), 3));
    report.json()
        .object("diagnostics", last.json())
        .number("worst_energy_error", run_.notes.worst_energy_error)
        .number("seconds", seconds());
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::uint64_t step() const { return run_.notes.step; }
  [[nodiscard]] double done() const { return static_cast<double>(step()) + run_.notes.part; }
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - started_).count();
  }

  [[nodiscard]] std::string time_left() const {
    if (done() == done_at_start_) return "-";
    return format_time(seconds() / (done() - done_at_start_) *
                       (static_cast<double>(schedule_.steps) - done()));
  }

  bool take_step() {
    try {
      run_.advance();
      return true;
    } catch (const Interrupted&) {
      return false;
    } catch (const std::exception&) {
      folder_.save_checkpoint();
      throw;
    }
  }

  [[nodiscard]] bool is_due(std::uint64_t every) const {
    return run_.notes.part == 0 && schedule_.is_due(step(), every);
  }

  void record() {
    const bool moved = done() > done_at_start_;
    if (is_due(schedule_.diagnostics_every)) folder_.add_diagnostics(checked_diagnostics());
    if (is_due(schedule_.snapshot_every)) folder_.add_snapshot();
    if (moved && (is_due(schedule_.checkpoint_every) || seconds() - saved_at_ >= job_.checkpoint_seconds)) {
      folder_.save_checkpoint();
      saved_after_ = run_.simulation.steps();
      saved_at_ = seconds();
    }
    const bool prints =
        !quiet_ && (!moved || is_due(std::max<std::uint64_t>(schedule_.steps / printed_rows, 1)));
    if (prints) print_row();
    if (prints || seconds() - shown_at_ > 0.2) {
      progress_.start("step " + std::to_string(step()) + " of " + std::to_string(schedule_.steps) +
                      (moved ? ", " + time_left() + " left" : ""));
      shown_at_ = seconds();
    }
  }

  Row checked_diagnostics() {
    Row row = diagnostics_of(run_);
    run_.notes.worst_energy_error =
        std::max(run_.notes.worst_energy_error, std::fabs(row.get<double>("energy_error").value_or(0)));
    const double suggested = row.get<double>("suggested_dt").value_or(0);
    if (!warned_ && !run_.notes.adaptive && std::fabs(schedule_.dt) > 2 * suggested) {
      warned_ = true;
      progress_.finish();
      std::cerr << "farfield: at step " << step() << " the forces suggest a dt of "
                << format_number(suggested, 3) << ", and the run has " << format_number(schedule_.dt, 3)
                << "; watch the energy error, or start a run without \"dt\"\n";
    }
    return row;
  }

  void print_row() {
    const Row row = diagnostics_of(run_);
    const auto cell = [&](const char* key, int digits) {
      return format_number(row.get<double>(key).value_or(0), digits);
    };
    progress_.finish();
    print_cells({std::to_string(step()), cell("time", 6), cell("kinetic", 6), cell("potential", 6),
                 cell("total", 6), cell("energy_error", 2), time_left()});
  }

  const NbodyJob& job_;
  StartedRun& run_;
  Schedule schedule_;
  RunFolder folder_;
  Progress& progress_;
  bool quiet_;
  Clock::time_point started_ = Clock::now();
  double done_at_start_ = done();
  std::optional<std::uint64_t> saved_after_;  ///< So many leapfrog steps.
  double saved_at_ = 0;                       ///< In seconds since the start, like the next.
  double shown_at_ = 0;

  bool warned_ = false;
};

ExitStatus print_dry_run(const NbodyJob& job, const RunStart& start, bool json) {
  Report report = start.outline();
  if (const std::optional<double> dt = start.dt()) {
    report_schedule(report, job.schedule(*dt), false);
  } else {
    report.line("steps", "as long as the first forces suggest");
  }
  const Estimate estimate = start.estimate();
  report_place(report, estimate.method, estimate.device, estimate.bytes);
  report.line("dry run", "nothing was computed or written");
  report.json().flag("dry_run", true);
  report.print(std::cout, json);
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_nbody(const std::string& file, const NbodyFlags& flags, const CommonFlags& common) {
  const NbodyJob job = read_nbody_job(file, flags, common);
  Progress progress;
  progress.start("reading");
  const std::optional<std::filesystem::path> checkpoint = checkpoint_to_resume(job.output, flags.resume);
  RunStart start(job, checkpoint, common.dry_run);
  progress.finish();
  if (common.dry_run) return print_dry_run(job, start, common.json);

  const FolderLock lock(job.output);
  // Another run may have come and gone while the bodies were read.
  if (!checkpoint) checkpoint_to_resume(job.output, false);
  Report report = start.outline();
  progress.start("summing the first forces");
  StartedRun run = start.start([&] {
    progress.tick();
    return DeferredSignals::pending();
  });
  progress.finish();
  if (const std::string change = start.change_of_place(run.simulation); !change.empty())
    std::cerr << "farfield: " << change << '\n';
  const Stats stats = run.simulation.stats();
  report_schedule(report, job.schedule(run.notes.dt), run.notes.adaptive);
  report_place(report, stats.method, stats.device, stats.bytes);
  if (!common.json) {
    std::exchange(report, {}).print(std::cout, false);
    std::cout << '\n';
  }

  const DeferredSignals deferred;
  NbodyRun steps(job, run, progress, common.json);
  const bool complete = steps.to_end();
  steps.report(report);
  report.json().flag("complete", complete);
  if (!common.json) std::cout << '\n';
  report.print(std::cout, common.json);
  std::cout.flush();
  if (!complete)
    std::cerr << "farfield: stopped at step " << run.notes.step
              << ", which is saved; --resume goes on from there\n";
  return complete ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace farfield::command
