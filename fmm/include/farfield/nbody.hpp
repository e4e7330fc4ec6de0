// Bodies that move under their own gravity, by kick-drift-kick leapfrog. docs/nbody.md is the guide.
//
// Positions, velocities, tree and forces stay on the simulation's device from step to step. On one device and
// thread count the bits depend only on the input and the steps, however those are split among calls or saves.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include "farfield/particles.hpp"
#include "farfield/plan.hpp"

namespace farfield::nbody {

using Vector = std::array<double, 3>;

/// They mean what a plan's do.
struct Options {
  double tolerance = 1e-3;
  std::string method = "auto";
  std::string device = "auto";
  int threads = 0;
  /// After `Interrupted` the simulation is whole, at its last complete step.
  std::function<bool()> stop_requested = {};
  double time = 0;  ///< At the start.
};

/// What is empty or 0 stays as it was saved, where this machine has that. Anything else changes the last
/// bits.
struct LoadOptions {
  std::string device = {};
  int threads = 0;
  std::function<bool()> stop_requested = {};
};

struct Energy {
  double kinetic = 0;
  double potential = 0;
  double total = 0;
};

/// Sums over the bodies.
struct Totals {
  Energy energy;
  Vector momentum = {};
  Vector angular_momentum = {};  ///< About the origin.
};

/// What a checkpoint holds besides the bodies.
struct CheckpointInfo {
  std::size_t size = 0;
  std::uint64_t steps = 0;
  Gravity kernel;
  Options options;  ///< With the device and threads that were in use, and the time reached.
  std::string notes;
};

class FARFIELD_API Simulation {
 public:
  /// Copies the arrays, from the host or a GPU, and sums the first forces. Masses are not negative. A body of
  /// mass 0 is a tracer, which adds no bit to the others' forces.
  Simulation(Numbers positions, Numbers velocities, Numbers masses, const Gravity& kernel = {},
             const Options& options = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// A negative `dt` runs backwards. After any failure the simulation is at its last complete step.
  void step(double dt, std::uint64_t steps = 1);

  /// A step that resolves the present forces, and is infinite where there are none. Without a softening it
  /// costs a sum.
  [[nodiscard]] double suggested_dt() const;

  [[nodiscard]] double time() const;
  [[nodiscard]] std::uint64_t steps() const;
  [[nodiscard]] std::size_t size() const;

  // Copies on the host, in the order of the input.
  [[nodiscard]] std::vector<double> positions() const;
  [[nodiscard]] std::vector<double> velocities() const;
  [[nodiscard]] std::vector<double> accelerations() const;
  [[nodiscard]] std::vector<double> potentials() const;
  [[nodiscard]] std::vector<double> masses() const;
  /// With the time, and the kernel's softening for each, for `write_particles`.
  [[nodiscard]] Particles bodies() const;

  [[nodiscard]] Totals totals() const;
  [[nodiscard]] Energy energy() const { return totals().energy; }
  [[nodiscard]] Vector momentum() const { return totals().momentum; }
  [[nodiscard]] Vector angular_momentum() const { return totals().angular_momentum; }

  [[nodiscard]] const Gravity& kernel() const;
  /// With the device and threads in use.
  [[nodiscard]] const Options& options() const;
  /// Of the latest sum over the bodies with mass. `bytes` counts all that the simulation holds on its device.
  [[nodiscard]] Stats stats() const;

  /// The file appears whole or not at all, and an earlier one survives any failure. `notes` are the caller's
  /// own.
  void save(const std::filesystem::path& path, std::string_view notes = {}) const;
  /// A file that is damaged, or is from a later release, throws `std::invalid_argument`.
  [[nodiscard]] static Simulation load(const std::filesystem::path& path, const LoadOptions& options = {});

 private:
  class State;
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Reads no bodies.
[[nodiscard]] FARFIELD_API CheckpointInfo read_checkpoint_info(const std::filesystem::path& path);

/// Where so many bodies would run, and about the bytes that they would take there. Refuses bad options.
[[nodiscard]] FARFIELD_API Estimate estimate(std::size_t bodies, const Gravity& kernel,
                                             const Options& options = {});

// Initial conditions, of equal masses, with the centre of mass at rest at the origin.

struct Cluster {
  std::size_t count = 0;
  double mass = 1;
  double radius = 1;
  double G = 1;
  std::uint64_t seed = 1;
};

/// A Plummer sphere in equilibrium, of this scale radius, without the outer thousandth of its mass.
[[nodiscard]] FARFIELD_API Particles plummer(const Cluster& cluster);

/// An even ball, whose random motion has this share of the kinetic energy that would hold it up.
[[nodiscard]] FARFIELD_API Particles cold_collapse(const Cluster& cluster, double virial_ratio = 0);

/// Two points of the clusters' masses would pass each other so.
struct Encounter {
  double separation = 20;  ///< At the start, in radii of the first cluster.
  double pericentre = 2;   ///< Likewise.
  double mass_ratio = 1;   ///< The second's over the first's. They have the same density.
};

/// Two Plummer spheres on a parabola in the x-y plane. They share the count and mass, the first one's bodies
/// first.
[[nodiscard]] FARFIELD_API Particles collision(const Cluster& cluster, const Encounter& encounter = {});

}  // namespace farfield::nbody
