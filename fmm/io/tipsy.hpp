// Tipsy snapshots: a header, and then a record for each gas, dark and star particle. The standard kind is
// big-endian, but programs also write their own byte order, and positions or velocities as doubles.
#pragma once

#include <string_view>

#include "farfield/output_file.hpp"
#include "farfield/particles.hpp"

namespace farfield::io {

/// The format has no mark, but no other file starts with counts that add up, in three dimensions.
bool starts_as_tipsy(std::string_view bytes);

Particles read_tipsy(std::string_view bytes);

/// The standard kind.
void write_tipsy(OutputFile& file, const Particles& particles);

}  // namespace farfield::io
