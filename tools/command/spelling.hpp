// Messages about a misspelt key, flag or name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace farfield::command {

std::string lower_case(std::string text);

/// `unknown key "tolerence"; did you mean "tolerance"?`, or the whole list where nothing in it is near.
std::string unknown_word(std::string_view kind, const std::string& word,
                         const std::vector<std::string>& known);

}  // namespace farfield::command
