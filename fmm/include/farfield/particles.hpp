// Particles in a file: CSV and whitespace tables, NPY, PQR and Tipsy. docs/formats.md has the rules of each.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "farfield/errors.hpp"
#include "farfield/export.hpp"

namespace farfield {

/// Finite numbers, in the file's order and units. What the file lacks is empty.
struct Particles {
  std::vector<double> positions = {};   ///< `x0, y0, z0, x1, ...`
  std::vector<double> charges = {};     ///< Or masses.
  std::vector<double> velocities = {};  ///< Three for each particle.
  std::vector<double> softening = {};
  bool single = false;       ///< The file held floats, which the doubles here equal exactly.
  std::string format = {};   ///< "table", "npy", "pqr" or "tipsy".
  std::string columns = {};  ///< How the columns were understood, for people: "id (ignored), x, y, z, mass".
  std::vector<double> potential = {};  ///< It is written, but never read.
  double time = 0;
  /// Tipsy's counts of gas, dark and star particles, which come in that order. All 0 stands for all dark.
  std::array<std::size_t, 3> families = {};

  [[nodiscard]] std::size_t size() const { return positions.size() / 3; }
};

/// Reads a file or a pipe on `threads` threads; 0 takes OpenMP's default. A file that is missing, damaged
/// or ambiguous throws `std::invalid_argument`, naming the file and the line. `stop_requested` is polled on
/// the calling thread while text is parsed; when it returns true the call throws `Interrupted`.
[[nodiscard]] FARFIELD_API Particles read_particles(const std::filesystem::path& path, int threads = 0,
                                                    const std::function<bool()>& stop_requested = {});

/// The extension picks the format: .tipsy, .npy or .vtu. The file appears whole or not at all. A number that
/// Tipsy's floats cannot hold throws `std::range_error`.
FARFIELD_API void write_particles(const std::filesystem::path& path, const Particles& particles);

struct SeriesEntry {
  double time = 0;
  std::string file;  ///< From the series' own folder.
};

/// Writes a .pvd file, which ParaView plays as a film.
FARFIELD_API void write_series(const std::filesystem::path& path, const std::vector<SeriesEntry>& entries);

}  // namespace farfield
