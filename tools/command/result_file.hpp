// The .json or .csv file of a study's rows. It appears whole or not at all.
#pragma once

#include <filesystem>

#include "row.hpp"

namespace farfield::command {

/// Refuses another extension, and a path that cannot be written. Leaves nothing behind.
void check_result_file(const std::filesystem::path& path);

/// Writes `json` or `rows`, as the extension says.
void write_result_file(const std::filesystem::path& path, const JsonObject& json, const Rows& rows);

}  // namespace farfield::command
