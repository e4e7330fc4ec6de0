// Rows as aligned columns, for a terminal.
#pragma once

#include <string>
#include <vector>

#include "row.hpp"

namespace farfield::command {

enum class Style { exact, rounded, scientific, percent, milliseconds, giga, bytes };

struct Column {
  std::string key;
  std::string heading;
  Style style = Style::exact;
};

/// A blank line, the title, and the rows, numbered from 1. A column that no row has is left out.
std::string format_table(const std::string& title, const std::vector<Column>& columns, const Rows& rows);

}  // namespace farfield::command
