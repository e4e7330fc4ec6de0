// The rows of a CSV or whitespace table.
#include <algorithm>
#include <array>

#include "fmm/io/number.hpp"
#include "fmm/io/readers.hpp"
#include "fmm/io/rows.hpp"
#include "fmm/io/table_layout.hpp"

namespace farfield::io {
namespace {

class RowValues {
 public:
  double& operator[](Role role) { return values_[static_cast<std::size_t>(role)]; }

 private:
  std::array<double, role_count> values_{};
};

[[noreturn]] void refuse_width(const Line& line, const TableLayout& layout) {
  const std::size_t found = split_cells(line.text, layout.separator).size();
  const std::size_t expected = layout.columns.size();
  std::string advice = "is the file cut short, or a value missing? Put # before a line that is not data";
  if (found > expected) {
    advice = layout.separator == ','
                 ? "name every column, and write numbers without decimal commas or thousands separators"
                 : "name every column, and put text with spaces in quotes";
  }
  refuse(line, excerpt(trim(line.text)) + " has " + count_of(found, "column") + ", but " +
                   layout.width_source + " has " + std::to_string(expected) + "; " + advice);
}

[[noreturn]] void refuse_cell(const Line& line, const TableLayout& layout, const Column& column,
                              std::string_view cell) {
  if (!cell.empty() && split_cells(line.text, layout.separator).size() != layout.columns.size()) {
    refuse_width(line, layout);
  }
  const std::vector<std::string_view> words = split_words(line.text, ",; \t\"");
  const bool may_be_text = std::none_of(words.begin(), words.end(), resembles_number) ||
                           (layout.first_row && line.number == layout.first_row->number);
  refuse(line, "column " + excerpt(column.name) + " " + why_no_number(cell, layout.decimal_mark) +
                   (may_be_text && !cell.empty() && !resembles_number(cell)
                        ? ", or put # before the line if it is not data"
                        : ""));
}

RowValues parse_row(const Line& line, const TableLayout& layout) {
  RowValues values;
  Cells cells(line.text, layout.separator);
  for (const Column& column : layout.columns) {
    if (cells.done()) refuse_width(line, layout);
    const bool used = column.role != Role::ignored;
    if (used && layout.separator != layout.decimal_mark &&
        cells.next_bare_number(layout.decimal_mark, values[column.role]))
      continue;
    if (&column == &layout.columns.back()) cells.drop_comment();
    const std::string_view cell = cells.next();
    if (!used) continue;
    const std::optional<double> number = parse_number(cell, layout.decimal_mark);
    if (!number) refuse_cell(line, layout, column, cell);
    values[column.role] = *number;
  }
  if (!cells.done() && !holds_nothing(cells.rest())) refuse_width(line, layout);
  return values;
}

void check_count(const Line& count, std::size_t rows) {
  const std::string_view digits = split_words(count.text, ",; \t").front();
  if (parse_number(digits) != static_cast<double>(rows)) {
    refuse(count, "the count is " + excerpt(digits) + ", but the table has " + count_of(rows, "row") +
                      "; is the file cut short? Put # before the line if it is not a count");
  }
}

}  // namespace

Particles read_table(std::string_view text, const Crew& crew) {
  const Lines lines(text);
  const TableLayout layout = find_layout(lines);
  if (layout.first_row) parse_row(*layout.first_row, layout);  // A wrong file fails before any allocation.
  const Rows rows(layout.first_row ? lines.from(*layout.first_row) : Lines(""), holds_nothing, crew);
  if (layout.count) check_count(*layout.count, rows.size());

  Particles particles = particles_for(layout.columns, rows.size());
  particles.format = "table";
  rows.for_each([&](const Line& line, std::size_t row) {
    RowValues values = parse_row(line, layout);
    std::copy_n(&values[Role::x], 3, &particles.positions[3 * row]);
    if (!particles.charges.empty()) particles.charges[row] = values[Role::charge];
    if (!particles.velocities.empty()) std::copy_n(&values[Role::vx], 3, &particles.velocities[3 * row]);
    if (!particles.softening.empty()) particles.softening[row] = values[Role::softening];
  });
  return particles;
}

}  // namespace farfield::io
