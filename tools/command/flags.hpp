// A table of flags, from which a command line is parsed and its help is printed.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace farfield::command {

struct Flag {
  std::string name;         ///< Without the dashes.
  std::string placeholder;  ///< Stands for the value in the help. Empty where the flag takes none.
  std::string help;
  std::function<void(const std::string& value)> store;
  char letter = 0;  ///< The short form, if there is one.
};

/// Stores a string, an int, or a real or complex double. Of a flag given twice, the last counts.
template <class T>
Flag value_flag(const std::string& name, const std::string& placeholder, std::optional<T>& value,
                const std::string& help, char letter = 0);

/// Takes no value, and sets `value` to `to`.
template <class T>
Flag switch_flag(const std::string& name, T& value, bool to, const std::string& help, char letter = 0) {
  return {name, "", help, [&value, to](const std::string&) { value = to; }, letter};
}

/// Stores the flags among `words`, of which the first is the command's name, and returns the other words.
/// Long flags cannot be abbreviated. A usage error throws `std::invalid_argument`.
std::vector<std::string> parse_flags(std::span<char* const> words, const std::vector<Flag>& flags);

/// One line of a help text: a term, and its meaning in a second column.
std::string help_line(const std::string& term, const std::string& meaning);

std::string describe_flags(const std::vector<Flag>& flags);

}  // namespace farfield::command
