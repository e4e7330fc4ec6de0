#include "fmm/io/mesh/scanner.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "fmm/io/number.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

// Up to here a double holds every integer.
constexpr double largest_integer = 0x1p53;

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a'; }

}  // namespace

bool same_word(std::string_view a, std::string_view b) {
  const auto same_letter = [](char x, char y) { return x == y || (is_letter(x) && (x ^ y) == 'a' - 'A'); };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_letter);
}

void Scanner::skip_blanks() {
  const bool by_lines = mode_ == Mode::lines;
  for (; !rest_.empty(); rest_.remove_prefix(1)) {
    if (is_space(rest_[0])) {
      if (by_lines && rest_[0] == '\n') return;
    } else if (by_lines && (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n"))) {
      rest_.remove_prefix(rest_.find('\n'));  // The line goes on.
    } else {
      if (by_lines && rest_[0] == '#') rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      return;
    }
  }
}

std::string_view Scanner::word() {
  skip_blanks();
  std::size_t size = 0;
  while (size < rest_.size() && !is_space(rest_[size])) ++size;
  const std::string_view found = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return found;
}

void Scanner::expect(std::string_view keyword) {
  const std::string_view found = word();
  if (found.empty()) refuse_missing(excerpt(keyword));
  if (!same_word(found, keyword)) refuse("expected " + excerpt(keyword) + ", but found " + excerpt(found));
}

std::string_view Scanner::skip_line() {
  Lines lines(rest_);
  const std::string_view line = lines.next().value_or(Line{}).text;
  rest_ = lines.rest();
  return trim(line);
}

bool Scanner::next_line() {
  for (skip_blanks(); rest_.starts_with('\n'); skip_blanks()) rest_.remove_prefix(1);
  return !rest_.empty();
}

void Scanner::skip_bytes(std::size_t bytes, const char* what) {
  if (bytes > rest_.size()) refuse("the file ends before " + std::string(what) + "; is it cut short?");
  rest_.remove_prefix(bytes);
}

double Scanner::load(const char* what, const ElementType& type) {
  const char* const bytes = rest_.data();
  skip_bytes(type.bytes, what);
  return type.load(bytes, (mode_ == Mode::big_endian) != (std::endian::native == std::endian::big));
}

double Scanner::number(const char* what, const ElementType& type) {
  double value = 0;
  if (binary()) {
    value = load(what, type);
    if (!std::isfinite(value)) refuse(std::string(what) + " is NaN or infinite");
    return value;
  }
  skip_blanks();
  const std::size_t size = parse_leading_number(rest_, '.', value);
  if (size > 0 && (size == rest_.size() || is_space(rest_[size]))) {
    rest_.remove_prefix(size);
    return value;
  }
  const std::string_view text = word();
  if (text.empty()) refuse_missing(what);
  if (const auto parsed = parse_number(text.substr(0, text.find('#')))) return *parsed;
  refuse(std::string(what) + " " + why_no_number(text));
}

std::int64_t Scanner::integer(const char* what, const ElementType& type) {
  if (!binary()) {
    skip_blanks();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const auto size = static_cast<std::size_t>(end - rest_.data());
    if (error == std::errc() && (size == rest_.size() || is_space(*end)) && size < 16) {
      rest_.remove_prefix(size);
      return value;
    }
  }
  const double value = number(what, type);  // NumPy writes indices as 1.0e+00.
  if (value != std::trunc(value)) refuse(std::string(what) + " is not a whole number");
  if (std::abs(value) > largest_integer) refuse(std::string(what) + " is too large");
  return static_cast<std::int64_t>(value);
}

void Scanner::skip(std::size_t count, const char* what, const ElementType& type) {
  if (binary()) {
    skip_bytes(std::min(count, rest_.size() + 1) * type.bytes, what);
    return;
  }
  for (; count > 0; --count) {
    if (word().empty()) refuse_missing(what);
  }
}

Point Scanner::point(const ElementType& type) {
  return {number("a vertex's x", type), number("a vertex's y", type), number("a vertex's z", type)};
}

std::size_t Scanner::count(const char* what, std::size_t least_bytes, const ElementType& type) {
  const std::int64_t value = integer(what, type);
  if (value < 0) refuse(std::string(what) + " is negative");
  if (value > std::numeric_limits<int>::max() || value * least_bytes > rest_.size()) {
    refuse(std::string(what) + " is " + std::to_string(value) + ", more than the remaining " +
           count_of(rest_.size(), "byte") + " can hold; is the file cut short?");
  }
  return value;
}

int Scanner::vertex(std::size_t vertices, int first, const ElementType& type) {
  const std::int64_t index = integer("a face's corner", type);
  if (index < first || static_cast<std::size_t>(index - first) >= vertices) {
    refuse("a face names vertex " + std::to_string(index) + ", but there are " + std::to_string(vertices) +
           ", counted from " + std::to_string(first));
  }
  return static_cast<int>(index - first);
}

void Scanner::refuse_missing(const std::string& what) const {
  refuse(rest_.empty() ? "the file ends before " + what + "; is it cut short?"
                       : "the line ends before " + what);
}

void Scanner::refuse(const std::string& problem) const {
  std::string_view passed = contents_.substr(0, contents_.size() - rest_.size());
  if (binary()) io::refuse("byte " + std::to_string(passed.size()) + ": " + problem);
  if (rest_.empty() && passed.ends_with('\n')) passed.remove_suffix(1);
  io::refuse(Line{{}, 1 + static_cast<std::size_t>(std::ranges::count(passed, '\n'))}, problem);
}

}  // namespace farfield::io
