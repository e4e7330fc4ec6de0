#include "fmm/io/number.hpp"

#include <algorithm>
#include <array>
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

// For each byte of a number, the one that std::from_chars takes in its place; 0 for any other byte.
constexpr std::array<char, 256> spelling_for(char decimal_mark) {
  std::array<char, 256> spelling{};
  for (const char c : std::string_view("0123456789+-")) spelling[c] = c;
  for (const char c : std::string_view("eEdD")) spelling[c] = 'e';
  spelling[decimal_mark] = '.';
  return spelling;
}
constexpr std::array<char, 256> with_points = spelling_for('.');
constexpr std::array<char, 256> with_commas = spelling_for(',');

char respelled(char c, char decimal_mark) {
  return (decimal_mark == '.' ? with_points : with_commas)[static_cast<unsigned char>(c)];
}

std::size_t plus_sign(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? 1 : 0;
}

// Letters stay, so that NaN and infinity are still known for what they are.
std::string respelled(std::string_view text, char decimal_mark) {
  std::string plain;
  for (text.remove_prefix(plus_sign(text)); !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with(typographic_minus)) {
      plain += '-';
      text.remove_prefix(typographic_minus.size() - 1);
    } else {
      const char c = respelled(text[0], decimal_mark);
      plain += c == 0 && is_letter(text[0]) ? text[0] : c;
    }
  }
  return plain;
}

std::size_t parse_finite(const char* begin, std::size_t size, double& value) {
  const auto [end, error] = std::from_chars(begin, begin + size, value);
  return error == std::errc() && std::isfinite(value) ? end - begin : 0;
}

}  // namespace

std::size_t parse_leading_number(std::string_view text, char decimal_mark, double& value) {
  const std::size_t sign = plus_sign(text);
  text.remove_prefix(sign);
  std::size_t size = decimal_mark == '.' ? parse_finite(text.data(), text.size(), value) : 0;
  if (size == 0 || (size < text.size() && respelled(text[size], decimal_mark) != 0)) {
    std::array<char, 48> plain{};
    const std::size_t most = std::min(text.size(), plain.size());
    size = 0;
    while (size < most && (plain[size] = respelled(text[size], decimal_mark)) != 0) ++size;
    size = size == plain.size() ? 0 : parse_finite(plain.data(), size, value);
  }
  return size == 0 ? 0 : sign + size;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  double value = 0;
  if (!text.empty() && parse_leading_number(text, decimal_mark, value) == text.size()) return value;
  if (parse_whole(respelled(text, decimal_mark), value) == std::errc() && std::isfinite(value)) return value;
  return {};
}

std::string why_no_number(std::string_view text, char decimal_mark) {
  if (text.empty()) return "is empty; fill it in or remove the row";
  const std::string is = "is " + excerpt(text);
  double value = 0;
  const std::errc error = parse_whole(respelled(text, decimal_mark), value);
  if (error == std::errc()) return is + "; every number must be finite, not NaN or infinity";
  if (error == std::errc::result_out_of_range) return is + ", outside the range of double precision";
  const std::size_t comma = text.find(',');
  const bool has_comma = comma < text.size() - 1 && is_digit(text[comma + 1]);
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
