// Lines and words of a text held in memory, and the errors that point at them. Nothing depends on the locale.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace farfield::io {

struct Line {
  std::string_view text;  ///< Without its line end.
  std::size_t number = 0;
};

/// Walks over lines that end in LF or CRLF.
class Lines {
 public:
  explicit Lines(std::string_view text, std::size_t first_number = 1) : rest_(text), number_(first_number) {}

  std::optional<Line> next();
  /// These lines from `line` on, which must be one of them.
  [[nodiscard]] Lines from(const Line& line) const;
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::size_t next_number() const { return number_; }

 private:
  std::string_view rest_;
  std::size_t number_;
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_lower(c) || is_upper(c); }

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The non-empty pieces between any of the `separators`.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators);

/// Whether `word` is in `list`, whose words have single spaces between them.
bool is_one_of(std::string_view word, std::string_view list);

/// Whether the text starts with `#`, `%`, `!` or `//`, other than as a spreadsheet's `#N/A` does.
bool is_comment(std::string_view text);

/// Whether the text has only blanks and separators, or a comment after them.
bool holds_nothing(std::string_view text);

/// A piece of a file, in quotes, made short and printable for a message.
std::string excerpt(std::string_view text);

/// A name as printable UTF-8. A byte that is not UTF-8 is taken as Latin-1, and a control character as a
/// space.
std::string printable_name(std::string_view name);

/// "1 column", "4 columns".
std::string count_of(std::size_t count, std::string_view noun);

/// Throws `std::invalid_argument`. The reader's caller puts the file's name in front.
[[noreturn]] void refuse(const std::string& problem);
[[noreturn]] void refuse(const Line& line, const std::string& problem);

}  // namespace farfield::io
