#include "complex_text.hpp"

#include <charconv>

#include "report.hpp"

namespace farfield::command {
namespace {

/// Takes a number, with either sign or none, off the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return {};
  text.remove_prefix(end - text.data());
  return value;
}

bool is_imaginary_unit(std::string_view text) { return text == "i" || text == "j"; }

}  // namespace

std::optional<std::complex<double>> parse_complex(std::string_view text) {
  const std::optional<double> first = take_number(text);
  if (!first) return {};
  if (text.empty()) return *first;
  if (is_imaginary_unit(text)) return std::complex(0.0, *first);
  if (text[0] != '+' && text[0] != '-') return {};
  const std::optional<double> second = take_number(text);
  if (!second || !is_imaginary_unit(text)) return {};
  return std::complex(*first, *second);
}

std::string format_complex(std::complex<double> value, int digits) {
  std::string text = format_number(value.real(), digits);
  if (value.imag() != 0) text += (value.imag() > 0 ? "+" : "") + format_number(value.imag(), digits) + 'i';
  return text;
}

}  // namespace farfield::command
