#include "table.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "report.hpp"

namespace farfield::command {
namespace {

std::string printed(const char* format, double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

// Three digits, or all those before the point.
std::string rounded(double value) { return value >= 100 ? printed("%.0f", value) : format_number(value, 3); }

std::string format_cell(const Row& row, const Column& column) {
  const Row::Value* value = row.find(column.key);
  if (value == nullptr) return "-";
  const double number = row.get<double>(column.key).value_or(0);
  switch (column.style) {
    case Style::rounded:
      return rounded(number);
    case Style::scientific:
      return printed("%.1e", number);
    case Style::percent:
      return printed("%.0f%%", 100 * number);
    case Style::milliseconds:
      return rounded(1e3 * number);
    case Style::giga:
      return rounded(1e-9 * number);
    case Style::bytes:
      return format_bytes(row.get<std::size_t>(column.key).value_or(0));
    case Style::exact:
      break;
  }
  return to_text(*value);
}

void append_column(std::vector<std::string>& lines, const std::vector<std::string>& cells) {
  const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
  for (std::size_t line = 0; line < lines.size(); ++line) {
    lines[line].append(2 + width - cells[line].size(), ' ').append(cells[line]);
  }
}

}  // namespace

std::string format_table(const std::string& title, const std::vector<Column>& columns, const Rows& rows) {
  std::vector<std::string> lines(1 + rows.size());
  std::vector<std::string> cells = {"#"};
  for (std::size_t row = 1; row <= rows.size(); ++row) cells.push_back(std::to_string(row));
  append_column(lines, cells);
  for (const Column& column : columns) {
    if (std::ranges::none_of(rows, [&](const Row& row) { return row.find(column.key) != nullptr; })) continue;
    cells = {column.heading};
    for (const Row& row : rows) cells.push_back(format_cell(row, column));
    append_column(lines, cells);
  }
  std::string text = '\n' + title + '\n';
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

}  // namespace farfield::command
