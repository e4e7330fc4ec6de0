// Particles from a file: CSV and whitespace tables, NPY and PQR. docs/formats.md has the rules of each.
#pragma once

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
  std::vector<double> positions;   ///< `x0, y0, z0, x1, ...`
  std::vector<double> charges;     ///< Or masses.
  std::vector<double> velocities;  ///< Three for each particle.
  std::vector<double> softening;
  bool single = false;  ///< The file held floats, which the doubles here equal exactly.
  std::string format;   ///< "table", "npy" or "pqr".
  std::string columns;  ///< How the columns were understood, for people: "id (ignored), x, y, z, mass".

  [[nodiscard]] std::size_t size() const { return positions.size() / 3; }
};

/// Reads a file or a pipe on `threads` threads; 0 takes OpenMP's default. A file that is missing, damaged
/// or ambiguous throws `std::invalid_argument`, naming the file and the line. `stop_requested` is polled on
/// the calling thread while text is parsed; when it returns true the call throws `Interrupted`.
[[nodiscard]] FARFIELD_API Particles read_particles(const std::filesystem::path& path, int threads = 0,
                                                    const std::function<bool()>& stop_requested = {});

}  // namespace farfield
