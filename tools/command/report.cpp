#include "report.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ostream>

namespace farfield::command {

void Report::print(std::ostream& stream, bool as_json) const {
  if (as_json) {
    json_.print(stream);
    return;
  }
  std::size_t widest = 0;
  for (const auto& [label, text] : lines_) widest = std::max(widest, label.size());
  for (const auto& [label, text] : lines_) {
    stream << label << std::string(widest + 2 - label.size(), ' ') << text << '\n';
  }
}

std::string format_number(double value, int digits) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  return {text.data(), std::to_chars(text.data(), end, value, std::chars_format::general, digits).ptr};
}

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units = {" bytes", " kB", " MB", " GB", " TB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return format_number(amount, 3) + units[unit];
}

}  // namespace farfield::command
