// What the names in a table's header mean.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fmm/io/text.hpp"

namespace farfield::io {

enum class Role { x, y, z, charge, vx, vy, vz, softening, ignored };
inline constexpr std::size_t role_count = static_cast<std::size_t>(Role::ignored);

struct Column {
  std::string name;
  Role role = Role::ignored;
};

struct Header {
  Line line;
  std::vector<Column> columns;
  char separator = 0;
  bool commented = false;
};

/// Case, punctuation and a unit at the end do not count: `Pos_X`, `x/m` and `x` are all `Role::x`.
Role role_of(std::string_view name);

/// The line as a header, if it names x, y and z. It may be a comment, as NumPy writes it.
std::optional<Header> parse_header(const Line& line);

/// Refuses two columns for one quantity, and a velocity that lacks a component.
void check_header(const Header& header);

bool has_role(const std::vector<Column>& columns, Role role);

/// The text without whatever is in round, square or curly brackets.
std::string without_brackets(std::string_view text);

}  // namespace farfield::io
