#include "nbody_start.hpp"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "row.hpp"

namespace farfield::command {
namespace {

/// A step that is only so much longer than suggested stays whole, or the slightest change would halve the
/// first.
constexpr double step_allowance = 1.25;
constexpr double least_part = 0x1p-40;

/// Of the file's words of 8 bytes. It is 0 for a pipe, or a file that is gone.
std::uint64_t checksum_of(const std::filesystem::path& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return 0;
  std::ifstream file(path, std::ios::binary);
  std::uint64_t checksum = 1;
  while (file) {
    std::array<std::uint64_t, 4096> words{};
    file.read(reinterpret_cast<char*>(words.data()), sizeof words);
    for (const std::uint64_t word : words)
      checksum = (checksum ^ (checksum >> 32) ^ word) * 0x9E3779B97F4A7C15;
  }
  return checksum;
}

std::string place_of(const nbody::Options& options) {
  return options.device +
         (options.device.starts_with("cpu") ? " with threads = " + std::to_string(options.threads) : "");
}

/// Three columns that went unread are likelier to be velocities than the bodies are to be at rest.
void check_velocities_are_read(const Particles& bodies, const std::filesystem::path& file) {
  int unread = 0;
  for (std::size_t at = 0; (at = bodies.columns.find("(ignored)", at + 1)) != std::string::npos;) ++unread;
  if (unread < 3 || !bodies.velocities.empty()) return;
  throw std::invalid_argument(file.string() + ": has no velocities among its columns " + bodies.columns +
                              "; name them vx, vy and vz, or for bodies at rest remove the others");
}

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
          notes.at("step"),       notes.at("part"),
          notes.at("checksum"),   notes.at("worst_energy_error")};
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
                        {"part", part},
                        {"checksum", checksum},
                        {"worst_energy_error", worst_energy_error}}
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
    notes_.checksum = checksum_of(job_.bodies.file);
    if (count_ == 0) throw std::invalid_argument(job_.bodies.file.string() + ": has no bodies");
    check_velocities_are_read(bodies_, job_.bodies.file);
    softening_note_ = job_.kernel.settle_softening(bodies_, job_.bodies.file);
  }
}

void RunStart::take_checkpoint(const std::filesystem::path& path) {
  const nbody::CheckpointInfo saved = nbody::read_checkpoint_info(path);
  notes_ = notes_in(saved, path);
  count_ = saved.size;
  saved_place_ = place_of(saved.options);

  KernelChoice& kernel = job_.kernel;
  if (kernel.parameter.empty()) kernel = {kernel.name, "softening", saved.kernel.softening, kernel.gravity};
  const auto check = [&](const std::string& key, const Row::Value& asked, const Row::Value& kept) {
    if (asked == kept) return;
    job_.keys.refuse(
        '"' + key + "\" is " + to_text(asked) + ", but the run in " + job_.output.string() + " has " +
        to_text(kept) +
        "; put that back, or start a new run from one of its snapshots, with its kernel and \"time\"");
  };
  check("bodies", job_.bodies.description, notes_.bodies);
  if (const std::uint64_t now = checksum_of(job_.bodies.file); now != 0 && now != notes_.checksum) {
    job_.keys.refuse(job_.bodies.file.string() + " is not the file from which the run in " +
                     job_.output.string() + " started; choose another --output for a new run");
  }
  check("time", job_.keys.number("time").value_or(notes_.start_time), notes_.start_time);
  check("softening", kernel.value.real(), saved.kernel.softening);
  check("shape", std::string(name_of(kernel.gravity.shape)), std::string(name_of(saved.kernel.shape)));
  check("G", kernel.gravity.G, saved.kernel.G);
  check("tolerance", job_.options.tolerance, saved.options.tolerance);
  check("method", job_.options.method, saved.options.method);
  const Row::Value none = std::string("not given");
  check("dt", job_.dt ? *job_.dt : none, notes_.adaptive ? none : notes_.dt);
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
  if (from_file) report.json().text("columns", bodies_.columns).flag("at_rest", bodies_.velocities.empty());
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

std::string RunStart::change_of_place(const nbody::Simulation& simulation) const {
  const std::string place = place_of(simulation.options());
  if (!checkpoint_ || place == saved_place_) return "";
  return "the run was on " + saved_place_ + ", and is now on " + place + ", which changes its last bits";
}

StartedRun RunStart::start(const std::function<bool()>& stop_requested) {
  nbody::Options options = job_.options;
  if (checkpoint_)
    return {nbody::Simulation::load(*checkpoint_, {options.device, options.threads, stop_requested}), notes_};
  Particles bodies = std::move(bodies_);
  bodies.velocities.resize(bodies.positions.size());
  options.stop_requested = stop_requested;
  options.time = job_.keys.number("time").value_or(bodies.time);
  const auto begin = [&] {
    try {
      return nbody::Simulation(bodies.positions, bodies.velocities, bodies.charges,
                               std::get<Gravity>(job_.kernel.kernel()), options);
    } catch (const std::invalid_argument& error) {
      job_.keys.refuse("in " + notes_.bodies + ": " + error.what());
    }
  };
  nbody::Simulation simulation = begin();
  const RunNotes notes{notes_.bodies,
                       job_.dt ? *job_.dt : job_.dt_within(simulation.suggested_dt()),
                       options.time,
                       simulation.energy(),
                       bodies.families,
                       !job_.dt,
                       0,
                       0,
                       notes_.checksum};
  if (!std::isfinite(notes.start_energy.total))
    throw std::range_error("the bodies' energy is beyond double precision; use other units");
  return {std::move(simulation), notes};
}

}  // namespace farfield::command
