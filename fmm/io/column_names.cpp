#include "fmm/io/column_names.hpp"

#include <algorithm>
#include <array>

#include "fmm/io/cells.hpp"

namespace farfield::io {
namespace {

struct Spellings {
  Role role;
  std::string_view names;
  std::string_view units;
};

constexpr std::string_view lengths = "m km cm mm um nm pm a angstrom bohr au pc kpc mpc";
constexpr std::string_view speeds = "ms mps kms kmps cms ms1 kms1 auyr pcmyr kpcgyr kpcmyr";
constexpr std::array<Spellings, role_count> spellings = {{
    {Role::x, "x rx posx xpos positionx xposition coordx xcoord xcoordinate points0", lengths},
    {Role::y, "y ry posy ypos positiony yposition coordy ycoord ycoordinate points1", lengths},
    {Role::z, "z rz posz zpos positionz zposition coordz zcoord zcoordinate points2", lengths},
    {Role::charge, "q charge charges partialcharge m mass masses strength strengths", "c nc e kg g msun amu"},
    {Role::vx, "vx velx xvel velocityx xvelocity velocity0", speeds},
    {Role::vy, "vy vely yvel velocityy yvelocity velocity1", speeds},
    {Role::vz, "vz velz zvel velocityz zvelocity velocity2", speeds},
    {Role::softening, "softening softeninglength soft eps epsilon hsml", lengths},
}};

std::string without_punctuation(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare,
                [](char c) { return std::string_view(" \t_-.:/'\"#").find(c) != std::string_view::npos; });
  return bare;
}

// What follows the comment mark and a label such as "columns:".
std::string_view names_in_comment(std::string_view comment) {
  comment = trim(comment.substr(std::min(comment.find_first_not_of("#%!/"), comment.size())));
  if (const std::size_t colon = comment.find(": "); colon != std::string_view::npos) {
    return comment.substr(colon + 1);
  }
  const std::string_view first = comment.substr(0, comment.find(' '));
  const bool is_label = is_one_of(lower_case(first), "columns fields positions coordinates points targets");
  return is_label ? comment.substr(first.size()) : comment;
}

}  // namespace

Role role_of(std::string_view name) {
  // A unit may have parts of its own, as in "vx_km_s".
  for (std::size_t split = 1; split <= std::min<std::size_t>(name.size(), 64); ++split) {
    if (split < name.size() && std::string_view("_/ ").find(name[split]) == std::string_view::npos) continue;
    const std::string stem = without_punctuation(name.substr(0, split));
    const std::string unit = without_punctuation(name.substr(split));
    for (const Spellings& known : spellings) {
      if (is_one_of(stem, known.names) && (unit.empty() || is_one_of(unit, known.units))) return known.role;
    }
  }
  return Role::ignored;
}

std::optional<Header> parse_header(const Line& line) {
  const bool commented = is_comment(trim(line.text));
  const std::string names = without_brackets(commented ? names_in_comment(trim(line.text)) : line.text);
  for (const char separator : {';', ',', '\t', blanks}) {
    Header header{line, {}, separator, commented};
    for (const std::string_view name : split_cells(names, separator)) {
      header.columns.push_back({std::string(name), role_of(name)});
    }
    // In "x<tab>y<tab>z<tab>q m" the blanks separate too, but in "x<tab>y<tab>z<tab>atom name" they do not.
    const auto hides_names = [](const Column& column) {
      const std::vector<std::string_view> words = split_words(column.name, " ");
      return column.role == Role::ignored && words.size() > 1 &&
             std::all_of(words.begin(), words.end(),
                         [](auto word) { return role_of(word) != Role::ignored; });
    };
    if (separator == '\t' && std::any_of(header.columns.begin(), header.columns.end(), hides_names)) continue;
    if (has_position(header.columns)) return header;
  }
  return {};
}

std::string problem_with(const std::vector<Column>& columns) {
  std::array<const Column*, role_count> owners{};
  for (const Column& column : columns) {
    if (column.role == Role::ignored) continue;
    const Column*& owner = owners[static_cast<std::size_t>(column.role)];
    if (owner != nullptr) {
      return "the columns " + excerpt(owner->name) + " and " + excerpt(column.name) +
             " stand for the same quantity; rename the one that is not to be used";
    }
    owner = &column;
  }
  const auto has = [&](Role role) { return has_role(columns, role); };
  if (has(Role::vx) == has(Role::vy) && has(Role::vx) == has(Role::vz)) return "";
  return "the header names only part of the velocity; give vx, vy and vz, or none of them";
}

bool has_position(const std::vector<Column>& columns) {
  return has_role(columns, Role::x) && has_role(columns, Role::y) && has_role(columns, Role::z);
}

std::string describe(const std::vector<Column>& columns) {
  std::string description;
  for (const Column& column : columns) {
    if (!description.empty()) description += ", ";
    description += column.name.empty() ? "unnamed" : column.name;
    if (column.role == Role::ignored) description += " (ignored)";
  }
  return description;
}

Particles particles_for(const std::vector<Column>& columns, std::size_t rows) {
  const auto room = [&](Role role, std::size_t width) {
    return std::vector<double>(has_role(columns, role) ? width * rows : 0);
  };
  return {.positions = room(Role::x, 3),
          .charges = room(Role::charge, 1),
          .velocities = room(Role::vx, 3),
          .softening = room(Role::softening, 1),
          .columns = describe(columns)};
}

bool has_role(const std::vector<Column>& columns, Role role) {
  return std::any_of(columns.begin(), columns.end(), [&](const Column& one) { return one.role == role; });
}

std::string without_brackets(std::string_view text) {
  std::string outside;
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (depth == 0) outside += c;
    if (depth > 0 && (c == ')' || c == ']' || c == '}')) --depth;
  }
  return outside;
}

}  // namespace farfield::io
