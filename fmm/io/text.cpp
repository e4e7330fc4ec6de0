#include "fmm/io/text.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace farfield::io {
namespace {

/// The bytes of the character beyond ASCII that starts the text, if it is UTF-8 that XML allows; else 0.
std::size_t wide_character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) return 0;
  unsigned code = lead & (0x7FU >> size);
  for (const char c : text.substr(1, size - 1)) {
    if ((c & 0xC0) != 0x80) return 0;
    code = code << 6 | (c & 0x3F);
  }
  const unsigned least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  const bool reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= least && code <= 0x10FFFF && !reserved ? size : 0;
}

}  // namespace

std::optional<Line> Lines::next() {
  if (rest_.empty()) return {};
  std::string_view text = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return Line{text, number_++};
}

Lines Lines::from(const Line& line) const {
  return Lines(rest_.substr(line.text.data() - rest_.data()), line.number);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (is_upper(c)) c += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string_view> split_words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return words;
}

bool is_one_of(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const std::string_view first = list.substr(0, list.find(' '));
    if (first == word) return true;
    list.remove_prefix(std::min(first.size() + 1, list.size()));
  }
  return false;
}

bool is_comment(std::string_view text) {
  if (!text.starts_with('#')) return text.starts_with('%') || text.starts_with('!') || text.starts_with("//");
  // Taking #N/A or #DIV/0! in the first column for a comment would drop a particle unnoticed.
  const std::string_view word = text.substr(0, text.find_first_of(",; \t"));
  const bool shouts = word.size() > 2 && is_upper(word[1]) && (word.back() == '!' || word.back() == '?') &&
                      std::none_of(word.begin(), word.end(), is_lower);
  return !shouts && !is_one_of(word, "#N/A #NV #N/D");
}

bool holds_nothing(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  if (text.empty() || is_comment(text)) return true;
  if (is_digit(text.front()) || text.front() == '-') return false;
  return text.find_first_not_of(",; \t\"\f\x1a") == std::string_view::npos;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t size = std::min(text.size(), longest);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;  // Keeps UTF-8 whole.
  std::string shown = "\"";
  for (const char c : text.substr(0, size)) {
    shown += c == '\t' ? ' ' : static_cast<unsigned char>(c) < ' ' ? '?' : c;
  }
  return shown + (size < text.size() ? "...\"" : "\"");
}

std::string printable_name(std::string_view name) {
  std::string printable;
  while (!name.empty()) {
    const auto byte = static_cast<unsigned char>(name[0]);
    const std::size_t size = wide_character_size(name);
    if (size > 0) {
      printable += name.substr(0, size);
    } else if (byte < 0x80) {
      printable += byte < ' ' ? ' ' : name[0];
    } else {
      printable += {static_cast<char>(0xC0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3F))};
    }
    name.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return printable;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

void refuse(const std::string& problem) { throw std::invalid_argument(problem); }

void refuse(const Line& line, const std::string& problem) {
  refuse("line " + std::to_string(line.number) + ": " + problem);
}

}  // namespace farfield::io
