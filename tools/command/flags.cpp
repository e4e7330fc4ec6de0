#include "flags.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <type_traits>

#include "complex_text.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

// What getopt_long returns for a word that is no flag, given a leading '-' in its letters.
constexpr int plain_word = 1;
constexpr std::size_t term_width = 24;

template <class T>
T parse_value(const std::string& name, const std::string& text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return text;
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    if (const std::optional<T> value = parse_complex(text)) return *value;
    throw std::invalid_argument("--" + name + " must be a number such as 5 or 5+2i, not \"" + text + "\"");
  } else {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size()) return value;
    throw std::invalid_argument("--" + name + " must be " +
                                (std::is_integral_v<T> ? "a whole number" : "a number such as 1e-6") +
                                ", not \"" + text + "\"");
  }
}

// By the word as typed, because getopt_long takes abbreviations, which any new flag could make ambiguous.
const Flag& find_flag(std::string_view word, int letter, const std::vector<Flag>& flags) {
  const std::string typed(word.substr(0, word.find('=')));
  std::vector<std::string> known;
  for (const Flag& flag : flags) {
    known.push_back("--" + flag.name);
    if (typed.starts_with("--") ? typed == known.back() : letter == flag.letter) return flag;
  }
  throw std::invalid_argument(unknown_word("option", typed, known));
}

}  // namespace

template <class T>
Flag value_flag(const std::string& name, const std::string& placeholder, std::optional<T>& value,
                const std::string& help, char letter) {
  const auto store = [&value, name](const std::string& text) { value = parse_value<T>(name, text); };
  return {name, placeholder, help, store, letter};
}

template Flag value_flag(const std::string&, const std::string&, std::optional<std::string>&,
                         const std::string&, char);
template Flag value_flag(const std::string&, const std::string&, std::optional<int>&, const std::string&,
                         char);
template Flag value_flag(const std::string&, const std::string&, std::optional<double>&, const std::string&,
                         char);
template Flag value_flag(const std::string&, const std::string&, std::optional<std::complex<double>>&,
                         const std::string&, char);

std::vector<std::string> parse_flags(std::span<char* const> words, const std::vector<Flag>& flags) {
  std::string letters = "-:";
  std::vector<option> options;
  for (const Flag& flag : flags) {
    const bool takes_value = !flag.placeholder.empty();
    options.push_back({flag.name.c_str(), takes_value ? required_argument : no_argument, nullptr, 0});
    if (flag.letter != 0) letters.append(1, flag.letter).append(takes_value ? ":" : "");
  }
  options.push_back({});

  std::vector<std::string> others;
  optind = 0;
  for (;;) {
    const int at = std::max(optind, 1);
    const int code =
        getopt_long(static_cast<int>(words.size()), words.data(), letters.c_str(), options.data(), nullptr);
    if (code == -1) break;
    if (code == plain_word) {
      others.emplace_back(optarg);
      continue;
    }
    const Flag& flag = find_flag(words[at], code == ':' ? optopt : code, flags);
    if (code == '?') throw std::invalid_argument("--" + flag.name + " takes no value");
    const std::string value = code == ':' || flag.placeholder.empty() ? "" : optarg;
    // An empty value is most often an unset shell variable.
    if (!flag.placeholder.empty() && (value.empty() || value.starts_with("--"))) {
      throw std::invalid_argument("--" + flag.name + " needs a value");
    }
    flag.store(value);
  }
  others.insert(others.end(), words.begin() + optind, words.end());
  return others;
}

std::string help_line(const std::string& term, const std::string& meaning) {
  return "  " + term + std::string(term_width - std::min(term.size(), term_width - 1), ' ') + meaning + '\n';
}

std::string describe_flags(const std::vector<Flag>& flags) {
  std::string text = "Options:\n";
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter != 0 ? std::string{'-', flag.letter, ',', ' '} : "";
    text += help_line(letter + "--" + flag.name + " " + flag.placeholder, flag.help);
  }
  return text;
}

}  // namespace farfield::command
