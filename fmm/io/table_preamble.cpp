#include "fmm/io/table_preamble.hpp"

#include <algorithm>

#include "fmm/io/cells.hpp"
#include "fmm/io/number.hpp"

namespace farfield::io {
namespace {

// Past this many titles the file is something other than a table, and is not searched to its end.
constexpr std::size_t most_titles = 1000;

struct Census {
  std::size_t words = 0;
  std::size_t numbers = 0;
  std::size_t like_numbers = 0;  ///< Includes the numbers.
  bool starts_like_number = false;
};

Census take_census(std::string_view text) {
  Census census;
  for (const std::string_view word : split_words(text, ",; \t\"|")) {
    if (census.words > 0 && word[0] == '#' && is_comment(word)) break;
    if (census.words++ == 0) census.starts_like_number = resembles_number(word);
    census.numbers += parse_number(word) ? 1 : 0;
    census.like_numbers += resembles_number(word) ? 1 : 0;
  }
  return census;
}

bool is_row(const Census& census, bool below_header) {
  if (census.words >= 2 && census.numbers == census.words) return true;
  return census.like_numbers >= 3 && (below_header || 2 * census.like_numbers > census.words);
}

bool is_count(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text, ",; \t");
  return words.size() == 1 && std::all_of(words[0].begin(), words[0].end(), is_digit);
}

bool is_units_or_rule(std::string_view text, const Census& census) {
  const bool is_rule =
      text.find_first_not_of("-=+ \t,;") == std::string_view::npos &&
      (text.find("--") != std::string_view::npos || text.find("==") != std::string_view::npos);
  return is_rule || (census.like_numbers == 0 && holds_nothing(without_brackets(text)));
}

std::ptrdiff_t known_names(const Header& header) {
  return std::ranges::count_if(header.columns,
                               [](const Column& column) { return column.role != Role::ignored; });
}

// "Charges in a box": a capital, and later a word in small letters.
bool reads_as_prose(const std::vector<std::string_view>& words) {
  const auto is_small_word = [](std::string_view word) {
    return word.size() >= 2 && std::all_of(word.begin(), word.end(), is_lower) &&
           role_of(word) == Role::ignored;
  };
  return !words[0].empty() && is_upper(words[0][0]) && std::any_of(words.begin(), words.end(), is_small_word);
}

// "px py pz", "r1 r2 r3" or "a b c".
bool ends_in_components(const std::vector<std::string_view>& words) {
  const auto stem = [&](std::size_t back) {
    const std::string_view word = words[words.size() - back];
    return word.substr(0, word.size() - 1);
  };
  return words.size() >= 3 && stem(1) == stem(2) && stem(1) == stem(3);
}

}  // namespace

Preamble read_preamble(Lines lines) {
  Preamble preamble;
  const auto below_header_line = [&] { return preamble.header && !preamble.header->commented; };
  while (const auto line = lines.next()) {
    const bool comment = is_comment(trim(line->text));
    if (!comment && holds_nothing(line->text)) continue;
    if (comment) preamble.comments.push_back(*line);
    if (comment && below_header_line()) continue;

    const Census census = take_census(line->text);
    if (!comment && is_row(census, preamble.header.has_value())) {
      preamble.first_row = line;
      break;
    }
    if (auto header = parse_header(*line)) {
      // A later comment may only be explaining the first: "# x y z in metres".
      const bool explains =
          comment && preamble.header && known_names(*header) < known_names(*preamble.header);
      if (!explains) preamble.header = std::move(header);
      if (!comment) preamble.titles.clear();
    } else if (comment || (preamble.header && is_units_or_rule(line->text, census))) {
      continue;
    } else if (is_count(line->text) && !preamble.count && !below_header_line()) {
      preamble.count = line;
    } else {
      preamble.titles.push_back(*line);
      if (preamble.titles.size() > most_titles) break;
    }
  }
  // Below a header line there are no titles: whatever stands there has to parse as a row.
  if (below_header_line() && !preamble.titles.empty()) {
    preamble.first_row = preamble.titles.front();
    preamble.titles.clear();
  }
  return preamble;
}

void check_title(const Line& title, std::size_t width, char separator) {
  const Census census = take_census(title.text);
  const bool half_numbers = 2 * census.like_numbers >= census.words;
  std::vector<std::string_view> cells = split_cells(title.text, separator);
  std::erase(cells, "");
  const bool fills_a_row = cells.size() == width && (separator != blanks || !reads_as_prose(cells));
  if (fills_a_row || (half_numbers && (census.starts_like_number || census.numbers >= 2))) {
    refuse(title, excerpt(trim(title.text)) + " is neither a row of " + count_of(width, "number") +
                      " nor a header that names x, y and z; correct it, or put # before it if it is a title");
  }
}

void check_agrees_with_default_order(const Line& remark, std::size_t width) {
  const std::vector<std::string_view> words = split_words(remark.text, "#%!,;:=()[]\"' \t");
  std::vector<Role> roles;
  for (const std::string_view word : words) {
    if (role_of(word) <= Role::charge) roles.push_back(role_of(word));
  }
  const auto first = [&](Role role) { return std::find(roles.begin(), roles.end(), role); };
  const auto x = first(Role::x);
  const auto y = first(Role::y);
  const auto z = first(Role::z);

  bool disagrees = false;
  if (std::max({x, y, z}) != roles.end()) {
    const bool charge_only_before =
        first(Role::charge) < z && std::find(z, roles.end(), Role::charge) == roles.end();
    disagrees = x > y || y > z || (width == 4 && charge_only_before);
  } else if (words.size() == width && !roles.empty()) {
    disagrees = (x != roles.end() && y != roles.end()) || ends_in_components(words);
  }
  if (disagrees) {
    refuse(remark, excerpt(trim(remark.text)) + " seems to describe the columns, but not as x, y, z and " +
                       "charge; add a header line that names each column, such as \"q x y z\"");
  }
}

}  // namespace farfield::io
