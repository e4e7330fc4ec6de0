// How a table is laid out, decided from its top: the separator, the decimal mark and each column's meaning.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fmm/io/cells.hpp"
#include "fmm/io/column_names.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {

struct TableLayout {
  std::vector<Column> columns;
  char separator = blanks;
  char decimal_mark = '.';
  std::string width_source;  ///< What set the number of columns: "the header on line 2".
  std::optional<Line> count;
  std::optional<Line> first_row;
};

/// Refuses a table that could be read in more than one way.
TableLayout find_layout(const Lines& lines);

}  // namespace farfield::io
