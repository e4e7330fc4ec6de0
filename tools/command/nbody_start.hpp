// How a run begins: from the job's bodies, or from its checkpoint.
#pragma once

#include "nbody_job.hpp"
#include "report.hpp"

namespace farfield::command {

/// What a run has to remember besides its bodies. It is kept in the checkpoint's notes.
struct RunNotes {
  std::string bodies;
  double dt = 0;
  double start_time = 0;
  nbody::Energy start_energy = {};
  std::array<std::size_t, 3> families = {};

  bool adaptive = false;   ///< Each step is halved as often as the forces need.
  std::uint64_t step = 0;  ///< Those that are complete.
  double part = 0;         ///< Of the next one; a sum of powers of two.

  std::uint64_t checksum = 0;  ///< Of the file that the bodies came from.
  double worst_energy_error = 0;

  /// The first step whose output is yet to be written.
  [[nodiscard]] std::uint64_t next_output() const { return step + (part > 0 ? 1 : 0); }
  [[nodiscard]] std::string text() const;
};

struct StartedRun {
  nbody::Simulation simulation;
  RunNotes notes;

  /// Takes the next step, or its next part. After a failure nothing has changed.
  void advance();
};

/// Everything that can be known without a sum.
class RunStart {
 public:
  /// Refuses a checkpoint of a run that the job does not describe. With a `dry_run`, no model is made.
  RunStart(NbodyJob job, const std::optional<std::filesystem::path>& checkpoint, bool dry_run);

  /// What was understood.
  [[nodiscard]] Report outline() const;
  [[nodiscard]] Estimate estimate() const;
  /// Unless it is left to the first forces.
  [[nodiscard]] std::optional<double> dt() const;

  /// Where a resumed run is not on its earlier device and threads, a line that says so.
  [[nodiscard]] std::string change_of_place(const nbody::Simulation& simulation) const;

  /// Only once.
  StartedRun start(const std::function<bool()>& stop_requested);

 private:
  void take_checkpoint(const std::filesystem::path& path);

  NbodyJob job_;
  std::optional<std::filesystem::path> checkpoint_;

  std::size_t count_ = 0;
  Particles bodies_;
  std::string softening_note_;
  RunNotes notes_;
  std::string saved_place_;
};

}  // namespace farfield::command
