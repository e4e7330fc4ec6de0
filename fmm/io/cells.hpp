// The cells of one line of a table. A cell may be in double quotes, and blanks around it do not count.
#pragma once

#include <string_view>
#include <vector>

namespace farfield::io {

/// As a separator, any run of spaces and tabs.
inline constexpr char blanks = ' ';

class Cells {
 public:
  Cells(std::string_view line, char separator) : rest_(line), separator_(separator) { start_cell(); }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view next();

  /// Takes the next cell if it is a finite number with nothing around it, which is faster than `next`.
  bool next_bare_number(char decimal_mark, double& value);

  /// Drops a comment from the cells still to come.
  void drop_comment();

 private:
  [[nodiscard]] bool is_separator(char c) const;
  void start_cell();
  void finish_cell(std::size_t size);

  std::string_view rest_;
  char separator_;
  bool done_ = false;
};

/// The cells before any comment, without the empty ones at the end.
std::vector<std::string_view> split_cells(std::string_view line, char separator);

}  // namespace farfield::io
