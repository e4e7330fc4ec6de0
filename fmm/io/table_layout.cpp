#include "fmm/io/table_layout.hpp"

#include <algorithm>

#include "fmm/io/number.hpp"
#include "fmm/io/table_preamble.hpp"

namespace farfield::io {
namespace {

// Lines searched for a decimal comma. One that first shows further down is refused by name.
constexpr int decimal_mark_lines = 1000;

std::size_t count_numbers(std::string_view row, char separator) {
  const std::vector<std::string_view> cells = split_cells(row, separator);
  return std::count_if(cells.begin(), cells.end(), [](std::string_view cell) {
    return resembles_number(cell) && cell.find_first_of(" \t") == std::string_view::npos;
  });
}

char find_separator(const Line& row, const std::optional<Header>& header) {
  // Single tabs keep empty cells and names with spaces, but runs of tabs are also used to line columns up.
  if (header && header->separator == '\t') {
    const std::size_t tabs = std::count(row.text.begin(), row.text.end(), '\t');
    const std::size_t width = header->columns.size();
    if (tabs + 1 == width || (tabs >= width && split_cells(row.text, '\t').size() == width)) return '\t';
  }
  if (header && !is_blank(header->separator) && count_numbers(row.text, header->separator) >= 3) {
    return header->separator;
  }
  // Commas come after semicolons, since a row with semicolons may have decimal commas.
  for (const char separator : {';', ',', blanks}) {
    if (count_numbers(row.text, separator) >= 3) return separator;
  }
  const std::size_t first = row.text.find_first_of(";,");
  if (first == std::string_view::npos) return blanks;
  return row.text.find(';') == std::string_view::npos ? ',' : ';';
}

char find_decimal_mark(Lines rows, const TableLayout& layout) {
  for (int seen = 0; seen < decimal_mark_lines; ++seen) {
    const auto line = rows.next();
    if (!line) break;
    if (holds_nothing(line->text)) continue;
    Cells cells(line->text, layout.separator);
    for (const Column& column : layout.columns) {
      const std::string_view cell = cells.next();
      if (column.role == Role::ignored) continue;
      if (cell.find('.') != std::string_view::npos) return '.';
      if (proves_decimal_comma(cell)) return ',';
    }
  }
  return '.';
}

// "# x y z q in atomic units" mentions the columns without being their header.
bool is_only_a_remark(const Header& header, std::size_t width) {
  const std::size_t words = header.columns.size();
  return header.commented && words > width && has_role(header.columns, Role::ignored) &&
         (header.columns[0].role == Role::x || words >= width + 2) && (width == 3 || width == 4);
}

std::vector<Column> default_columns(const Line& row, std::size_t width, char separator) {
  if (width != 3 && width != 4) {
    const bool may_be_decimal_commas =
        separator == ',' && width > 4 && row.text.find('.') == std::string::npos;
    refuse(row, excerpt(trim(row.text)) + " has " + count_of(width, "column") +
                    ", and without a header only 3 (x y z) or 4 (x y z q) are clear; add a header line " +
                    "that names each column, such as \"x y z q vx vy vz\"" +
                    (may_be_decimal_commas ? ", or replace decimal commas by points" : ""));
  }
  std::vector<Column> columns = {{"x", Role::x}, {"y", Role::y}, {"z", Role::z}, {"q", Role::charge}};
  columns.resize(width);
  return columns;
}

// pandas heads unnamed columns with their indices, which would pass for one more particle.
void check_is_not_indices(Lines rows) {
  const auto first = rows.next();
  const auto second = rows.next();
  if (first && second && is_one_of(first->text, "0,1,2 0,1,2,3") &&
      second->text.find('.') != std::string::npos) {
    refuse(*first, excerpt(first->text) +
                       " may be a particle or the columns' indices; replace it by a header " +
                       "such as \"x,y,z,q\", or put one above it if it is a particle");
  }
}

void take_header(const Header& header, TableLayout& layout) {
  if (const std::string problem = problem_with(header.columns); !problem.empty())
    refuse(header.line, problem);
  layout.columns = header.columns;
  layout.width_source = "the header on line " + std::to_string(header.line.number);
}

}  // namespace

TableLayout find_layout(const Lines& lines) {
  const Preamble preamble = read_preamble(lines);
  TableLayout layout;
  layout.count = preamble.count;
  layout.first_row = preamble.first_row;
  if (!preamble.first_row) {
    if (!preamble.titles.empty()) {
      refuse(preamble.titles[0],
             "found " + excerpt(trim(preamble.titles[0].text)) +
                 " and no row of numbers below it; a table has rows such as \"0.5 1 2 -1\"");
    }
    if (!preamble.header) refuse("has no rows of numbers; a table has rows such as \"0.5 1 2 -1\"");
    take_header(*preamble.header, layout);
    return layout;
  }

  const Line& row = *preamble.first_row;
  layout.separator = find_separator(row, preamble.header);
  const std::size_t width = split_cells(row.text, layout.separator).size();
  for (const Line& title : preamble.titles) check_title(title, width, layout.separator);
  if (preamble.header && !is_only_a_remark(*preamble.header, width)) {
    take_header(*preamble.header, layout);
  } else {
    layout.columns = default_columns(row, width, layout.separator);
    check_is_not_indices(lines.from(row));
    layout.width_source = "line " + std::to_string(row.number);
    for (const Line& title : preamble.titles) check_agrees_with_default_order(title, width);
    for (const Line& comment : preamble.comments) check_agrees_with_default_order(comment, width);
  }
  layout.decimal_mark = find_decimal_mark(lines.from(row), layout);
  return layout;
}

}  // namespace farfield::io
