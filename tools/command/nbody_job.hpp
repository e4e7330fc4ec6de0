// What `farfield nbody` is asked to do.
#pragma once

#include <functional>

#include "common.hpp"
#include "farfield/nbody.hpp"
#include "job.hpp"
#include "kernel_choice.hpp"

namespace farfield::command {

struct NbodyFlags {
  bool resume = false;
  std::optional<std::string> output;
};

/// Initial conditions, which are read or made only when a run starts.
struct BodySource {
  std::string description;  ///< The same for the same bodies, from whatever folder the command runs.
  std::filesystem::path file = {};
  std::size_t count = 0;  ///< Of a model.
  std::function<Particles()> make = {};
};

/// The steps of a run, and those after which something is written.
struct Schedule {
  double dt = 0;
  std::uint64_t steps = 0;
  std::uint64_t diagnostics_every = 0;
  std::uint64_t snapshot_every = 0;
  std::uint64_t checkpoint_every = 0;

  /// An interval of 0 leaves the first step and the last.
  [[nodiscard]] bool is_due(std::uint64_t step, std::uint64_t every) const {
    return step == 0 || step == steps || (every > 0 && step % every == 0);
  }
};

struct NbodyJob {
  Job keys;
  BodySource bodies;
  KernelChoice kernel;
  nbody::Options options;
  std::optional<double> dt;
  std::filesystem::path output;
  std::vector<std::string> formats;  ///< Of the snapshots.
  double checkpoint_seconds = 0;

  /// For a job without a `dt`: the longest that is within the suggested one, and divides any duration.
  [[nodiscard]] double dt_within(double suggested) const;
  [[nodiscard]] Schedule schedule(double its_dt) const;
};

/// Refuses a bad job. Reads no bodies.
NbodyJob read_nbody_job(const std::string& file, const NbodyFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
