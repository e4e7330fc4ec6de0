#include "nbody_start.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "row.hpp"

namespace farfield::command {
namespace {

/// A step that is only so much longer than suggested stays whole, or the slightest change would halve the
/// first.
constexpr double step_allowance = 1.25;
constexpr double least_part = 0x1p-40;

RunNotes notes_in(const nbody::CheckpointInfo& info, const std::filesystem::path& path) {
  if (info.notes.empty())
    throw std::invalid_argument(path.string() +
                                ": was not written by farfield nbody; go on from it with Simulation.load");
  const auto notes = nlohmann::json::parse(info.notes);
  const double kinetic = notes.at("start_kinetic");
  const double potential = notes.at("start_potential");
  return {notes.at("bodies"),     notes.at("dt"),
          notes.at("start_time"), {kinetic, potential, kinetic + potential},
          notes.at("families"),   notes.at("adaptive"),
          notes.at("step"),       notes.at("part")};
}

}  // namespace

std::string RunNotes::text() const {
  return nlohmann::json{{"bodies", bodies},
                        {"dt", dt},
                        {"start_time", start_time},
                        {"start_kinetic", start_energy.kinetic},
                        {"start_potential", start_energy.potential},
                        {"families", families},
                        {"adaptive", adaptive},
                        {"step", step},
                        {"part", part}}
      .dump();
}

void StartedRun::advance() {
  const double longest = notes.adaptive ? step_allowance * simulation.suggested_dt() : HUGE_VAL;
  double part = 1;
  while (part * std::fabs(notes.dt) > longest || std::fmod(notes.part, part) != 0) {
    part /= 2;
    if (part < least_part) {
      throw std::runtime_error(
          "at time " + to_text(simulation.time()) +
          " two bodies all but collide, and no step is short enough; give the kernel a softening");
    }
  }
  simulation.step(part * notes.dt);
  notes.part = std::fmod(notes.part + part, 1);
  if (notes.part == 0) ++notes.step;
}

RunStart::RunStart(NbodyJob job, const std::optional<std::filesystem::path>& checkpoint, bool dry_run)
    : job_(std::move(job)),
      checkpoint_(checkpoint),
      count_(job_.bodies.count),
      notes_{job_.bodies.description} {
  if (checkpoint) {
    take_checkpoint(*checkpoint);
  } else if (!dry_run || !job_.bodies.file.empty()) {
    bodies_ = job_.bodies.make();
    count_ = bodies_.size();
    if (count_ == 0) throw std::invalid_argument(job_.bodies.file.string() + ": has no bodies");
    softening_note_ = job_.kernel.settle_softening(bodies_, job_.bodies.file);
  }
}

void RunStart::take_checkpoint(const std::filesystem::path& path) {
  const nbody::CheckpointInfo saved = nbody::read_checkpoint_info(path);
  notes_ = notes_in(saved, path);
  count_ = saved.size;

  KernelChoice& kernel = job_.kernel;
  if (kernel.parameter.empty()) kernel = {kernel.name, "softening", saved.kernel.softening, kernel.gravity};
  const auto check = [&](const std::string& key, const Row::Value& asked, const Row::Value& kept) {
    if (asked == kept) return;
    job_.keys.refuse('"' + key + "\" is " + to_text(asked) + ", but the run in " + job_.output.string() +
                     " has " + to_text(kept) +
                     "; put that back, or start a new run from one of its snapshots");
  };
  check("bodies", job_.bodies.description, notes_.bodies);
  check("softening", kernel.value.real(), saved.kernel.softening);
  check("shape", std::string(name_of(kernel.gravity.shape)), std::string(name_of(saved.kernel.shape)));
  check("G", kernel.gravity.G, saved.kernel.G);
  check("tolerance", job_.options.tolerance, saved.options.tolerance);
  check("method", job_.options.method, saved.options.method);
  if (job_.dt) check("dt", *job_.dt, notes_.adaptive ? Row::Value(std::string("none")) : notes_.dt);
  if (const std::uint64_t steps = job_.schedule(notes_.dt).steps; steps < notes_.next_output())
    job_.keys.refuse("ends at step " + std::to_string(steps) + ", but the run in " + job_.output.string() +
                     " has reached step " + std::to_string(notes_.next_output()));
}

Report RunStart::outline() const {
  Report report;
  const bool from_file = !job_.bodies.file.empty() && !checkpoint_;
  report.line(
      "bodies",
      std::to_string(count_) + " from " +
          (from_file ? job_.bodies.file.string() + " (" + bodies_.format + ": " + bodies_.columns + ')'
                     : notes_.bodies) +
          (from_file && bodies_.velocities.empty() ? ", at rest since it has no velocities" : ""));
  report.line("kernel",
              job_.kernel.description() + ", tolerance " + format_number(job_.options.tolerance, 6));
  report.json()
      .text("bodies", notes_.bodies)
      .count("count", count_)
      .number("tolerance", job_.options.tolerance);
  job_.kernel.row().add_to(report.json());
  if (!softening_note_.empty()) {
    report.line("softening", softening_note_);
    report.json().text("softening_note", softening_note_);
  }
  report.line("output", job_.output.string());
  report.json().text("output", job_.output.string());
  if (checkpoint_) {
    report.line("resumed", "at step " + std::to_string(notes_.step));
    report.json().count("resumed_at", notes_.step);
  }
  return report;
}

Estimate RunStart::estimate() const {
  return nbody::estimate(count_, std::get<Gravity>(job_.kernel.kernel()), job_.options);
}

std::optional<double> RunStart::dt() const { return checkpoint_ ? notes_.dt : job_.dt; }

StartedRun RunStart::start(const std::function<bool()>& stop_requested) {
  nbody::Options options = job_.options;
  if (checkpoint_)
    return {nbody::Simulation::load(*checkpoint_, {options.device, options.threads, stop_requested}), notes_};
  Particles bodies = std::move(bodies_);
  bodies.velocities.resize(bodies.positions.size());
  options.stop_requested = stop_requested;
  options.time = bodies.time;
  const auto begin = [&] {
    try {
      return nbody::Simulation(bodies.positions, bodies.velocities, bodies.charges,
                               std::get<Gravity>(job_.kernel.kernel()), options);
    } catch (const std::invalid_argument& error) {
      job_.keys.refuse("in " + notes_.bodies + ": " + error.what());
    }
  };
  nbody::Simulation simulation = begin();
  const RunNotes notes{notes_.bodies,   job_.dt ? *job_.dt : job_.dt_within(simulation.suggested_dt()),
                       bodies.time,     simulation.energy(),
                       bodies.families, !job_.dt};
  if (!std::isfinite(notes.start_energy.total))
    throw std::range_error("the bodies' energy is beyond double precision; use other units");
  return {std::move(simulation), notes};
}

}  // namespace farfield::command
