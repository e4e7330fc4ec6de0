// One reader for each particle format. They take the whole file's contents, and leave it to the caller to
// put the file's name in front of an error.
#pragma once

#include <string_view>

#include "farfield/particles.hpp"
#include "fmm/io/parallel.hpp"

namespace farfield::io {

Particles read_table(std::string_view text, const Crew& crew);
Particles read_pqr(std::string_view text, const Crew& crew);
Particles read_npy(std::string_view bytes);

/// Returns a number of a binary file, unless it is NaN or infinite.
double checked_finite(double value, std::size_t row, std::string_view name);

/// The first ATOM or HETATM record in the text; empty if there is none.
std::string_view first_atom_record(std::string_view text);

/// Whether the record has a PDB file's occupancy and temperature factor in place of a charge and a radius.
bool is_pdb_record(std::string_view record);

}  // namespace farfield::io
