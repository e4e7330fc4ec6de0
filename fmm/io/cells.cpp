#include "fmm/io/cells.hpp"

#include "fmm/io/number.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {

bool Cells::is_separator(char c) const { return separator_ == blanks ? is_blank(c) : c == separator_; }

void Cells::start_cell() {
  while (!rest_.empty() && is_blank(rest_[0]) && (separator_ != '\t' || rest_[0] != '\t')) {
    rest_.remove_prefix(1);
  }
  if (separator_ == blanks) done_ = rest_.empty();
}

void Cells::finish_cell(std::size_t size) {
  done_ = size == rest_.size();
  rest_.remove_prefix(done_ ? size : size + 1);
  start_cell();
}

std::string_view Cells::next() {
  std::size_t size = 0;
  for (bool quoted = false; size < rest_.size() && (quoted || !is_separator(rest_[size])); ++size) {
    if (rest_[size] == '"' && rest_[0] == '"') quoted = !quoted;
  }
  const std::string_view cell = trim(rest_.substr(0, size));
  finish_cell(size);
  const bool in_quotes = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return in_quotes ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

bool Cells::next_bare_number(char decimal_mark, double& value) {
  const std::size_t size = parse_leading_number(rest_, decimal_mark, value);
  if (size == 0 || (size < rest_.size() && !is_separator(rest_[size]))) return false;
  finish_cell(size);
  return true;
}

void Cells::drop_comment() {
  bool quoted = false;
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    if (rest_[at - 1] == '"') quoted = !quoted;
    if (!quoted && is_blank(rest_[at - 1]) && is_comment(rest_.substr(at))) rest_ = rest_.substr(0, at - 1);
  }
}

std::vector<std::string_view> split_cells(std::string_view line, char separator) {
  Cells cells(line, separator);
  cells.drop_comment();
  std::vector<std::string_view> all;
  while (!cells.done()) all.push_back(cells.next());
  while (!all.empty() && all.back().empty()) all.pop_back();
  return all;
}

}  // namespace farfield::io
