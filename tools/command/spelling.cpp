#include "spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace farfield::command {
namespace {

// Levenshtein's distance, one row of its table at a time.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return text;
}

std::string unknown_word(std::string_view kind, const std::string& word,
                         const std::vector<std::string>& known) {
  const std::string lower = lower_case(word);
  const auto distance = [&](const std::string& candidate) {
    const bool abbreviates = lower.size() >= 3 && candidate.starts_with(lower);
    return abbreviates ? 1 : edit_distance(lower, candidate);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);

  std::string message = "unknown " + std::string(kind) + " \"" + word + "\"; ";
  if (nearest != known.end() && distance(*nearest) <= std::max<std::size_t>(2, word.size() / 3)) {
    return message + "did you mean \"" + *nearest + "\"?";
  }
  message += "the choices are: ";
  for (const std::string& choice : known) {
    message += choice;
    if (&choice != &known.back()) message += ", ";
  }
  return message;
}

}  // namespace farfield::command
