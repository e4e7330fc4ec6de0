#include "fmm/io/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

constexpr std::string_view typographic_minus = "\u2212";

std::errc parse_whole(std::string_view text, double& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

// The spelling that std::from_chars takes. A point in a number with decimal commas becomes invalid.
const std::string& respelled(std::string_view text, char decimal_mark) {
  thread_local std::string plain;  // Kept, since in some files every number comes this way.
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  plain.clear();
  for (std::size_t at = 0; (at = text.find(typographic_minus)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)).push_back('-');
    text.remove_prefix(at + typographic_minus.size());
  }
  plain.append(text);
  for (char& c : plain) {
    if (c == decimal_mark) {
      c = '.';
    } else if (c == '.') {
      c = ',';
    } else if (c == 'D' || c == 'd') {
      c = 'e';
    }
  }
  return plain;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  double value = 0;
  const bool parsed = (decimal_mark == '.' && parse_whole(text, value) == std::errc()) ||
                      parse_whole(respelled(text, decimal_mark), value) == std::errc();
  if (parsed && std::isfinite(value)) return value;
  return {};
}

std::string why_no_number(std::string_view text, char decimal_mark) {
  if (text.empty()) return "is empty; fill it in or remove the row";
  const std::string is = "is " + excerpt(text);
  double value = 0;
  const std::errc error = parse_whole(respelled(text, decimal_mark), value);
  if (error == std::errc()) return is + "; every number must be finite, not NaN or infinity";
  if (error == std::errc::result_out_of_range) return is + ", outside the range of double precision";
  const bool has_comma = text.find(',') != std::string_view::npos;
  if (resembles_number(text) && (has_comma || decimal_mark == ',')) {
    return is + ", and the file does not use decimal commas or thousands separators in one clear way; " +
           "write numbers like 1234.5";
  }
  return is + ", which is not a number; write numbers like -1234.5 or 1.5e-3";
}

bool proves_decimal_comma(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos || !parse_number(text, ',')) return false;
  const auto digits_before = std::count_if(text.begin(), text.begin() + comma, is_digit);
  const std::string_view after = text.substr(comma + 1);
  const bool could_be_thousands = digits_before >= 1 && digits_before <= 3 &&
                                  text[comma - digits_before] != '0' && after.size() == 3 &&
                                  std::all_of(after.begin(), after.end(), is_digit);
  return !could_be_thousands;
}

bool resembles_number(std::string_view word) {
  if (word.starts_with(typographic_minus)) word.remove_prefix(typographic_minus.size());
  word.remove_prefix(std::min(word.find_first_not_of("+-.("), word.size()));
  if (word.empty()) return false;
  return is_digit(word[0]) || (word[0] == '#' && !is_comment(word)) || word.starts_with("****") ||
         is_one_of(lower_case(word), "nan inf infinity na n/a null none missing ?");
}

}  // namespace farfield::io
