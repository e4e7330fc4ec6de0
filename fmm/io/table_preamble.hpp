// What stands above a table's first row: titles, comments, a count, a header and a row of units.
//
// A line is passed over only if it cannot be a damaged row, or column names that would change the reading.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "fmm/io/column_names.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {

struct Preamble {
  std::optional<Header> header;
  std::optional<Line> count;  ///< A whole number on a line of its own: the number of rows.
  std::vector<Line> titles;   ///< Those that no header line follows.
  std::vector<Line> comments;
  std::optional<Line> first_row;
};

Preamble read_preamble(Lines lines);

/// Refuses a title that may be a damaged row, or a header in unknown words, of a table with `width` columns.
void check_title(const Line& title, std::size_t width, char separator);

/// Refuses a title or comment that describes `width` columns other than as x, y, z and charge.
void check_agrees_with_default_order(const Line& remark, std::size_t width);

}  // namespace farfield::io
