// What the names in a table's header mean.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "farfield/particles.hpp"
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

/// Two columns for one quantity, or a velocity that lacks a component. Empty where there is none.
std::string problem_with(const std::vector<Column>& columns);

bool has_role(const std::vector<Column>& columns, Role role);
bool has_position(const std::vector<Column>& columns);

/// "id (ignored), x, y, z".
std::string describe(const std::vector<Column>& columns);

/// With room for what the columns hold.
Particles particles_for(const std::vector<Column>& columns, std::size_t rows);

/// The role is not `ignored`.
inline double& number_in(Particles& particles, Role role, std::size_t row) {
  const auto past = [&](Role first) {
    return static_cast<std::size_t>(role) - static_cast<std::size_t>(first);
  };
  if (role <= Role::z) return particles.positions[3 * row + past(Role::x)];
  if (role == Role::charge) return particles.charges[row];
  return role == Role::softening ? particles.softening[row] : particles.velocities[3 * row + past(Role::vx)];
}

/// The text without whatever is in round, square or curly brackets.
std::string without_brackets(std::string_view text);

}  // namespace farfield::io
