// Picks the reader for a particle file. The contents decide where they can, since a pipe has no extension.
#include "farfield/particles.hpp"

#include <cmath>
#include <stdexcept>

#include "fmm/io/input_file.hpp"
#include "fmm/io/npy_header.hpp"
#include "fmm/io/readers.hpp"
#include "fmm/io/text.hpp"
#include "fmm/io/tipsy.hpp"

namespace farfield {
namespace io {
namespace {

void check_is_text(std::string_view start) {
  check_is_plain(start);
  if (start.starts_with("PK\x03\x04")) {
    refuse("is a zip archive, as .npz and .xlsx files are; save one array as NPY, or the sheet as CSV");
  }
  if (start.substr(0, 512).find('\0') != std::string_view::npos) {
    refuse("is binary or UTF-16; particles are read from UTF-8 tables, NPY, PQR and Tipsy");
  }
}

Particles read_any(const std::filesystem::path& path, const Crew& crew) {
  InputFile file(path);
  const std::string extension = lower_case(path.extension().string());
  if (file.start().empty()) refuse("is empty");
  if (file.start().starts_with(npy_magic)) return read_npy(file.bytes());
  if (extension == ".npy" && !file.start().starts_with("PK")) return read_npy(file.start());

  if (starts_as_tipsy(file.start())) return read_tipsy(file.bytes());
  if (extension == ".tipsy") {
    check_is_plain(file.start());
    return read_tipsy(file.start());
  }

  check_is_text(file.start());
  if (extension == ".pqr") return read_pqr(file.text(), crew);
  const std::string_view atom = first_atom_record(file.start());
  if (atom.empty()) return read_table(file.text(), crew);
  if (is_pdb_record(atom)) refuse("is a PDB file, which has no charges; convert it to PQR, as pdb2pqr does");
  return read_pqr(file.text(), crew);
}

}  // namespace

double checked_finite(double value, std::size_t row, std::string_view name) {
  if (std::isfinite(value)) return value;
  refuse("row " + std::to_string(row) + " (counting from 0): " + std::string(name) + " is " +
         (std::isnan(value) ? "NaN" : "infinite") + "; every number must be finite");
}

}  // namespace io

Particles read_particles(const std::filesystem::path& path, int threads,
                         const std::function<bool()>& stop_requested) {
  try {
    return io::read_any(path, {threads, stop_requested});
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(path.string() + ": " + problem.what());
  }
}

}  // namespace farfield
