#include "fmm/bem/conditions.hpp"

#include <fmt/ranges.h>

#include "fmm/arguments.hpp"

namespace farfield::bem {
namespace {

std::string listed_groups(const Mesh& mesh) {
  constexpr std::size_t most = 40;
  const std::vector<Group>& groups = mesh.groups();
  if (groups.empty()) return "the mesh has no groups";
  std::vector<std::string> names;
  for (std::size_t index = 0; index < std::min(groups.size(), most); ++index)
    names.push_back('"' + groups[index].name + '"');
  return fmt::format("the mesh's groups are {}{}", fmt::join(names, ", "),
                     groups.size() > most ? fmt::format(" and {} more", groups.size() - most) : "");
}

/// Reads the terms of one group's condition, as so many numbers for each place.
struct TermReader {
  const Mesh& mesh;
  const std::vector<int>& triangles;
  const std::string& name;
  std::size_t components;

  /// With `one_will_do`, a place's one number stands for each component. Places are corners or centroids.
  [[nodiscard]] std::vector<Complex> read(const Values& values, bool one_will_do,
                                          bool corners = false) const {
    const std::size_t count = triangles.size() * (corners ? 3 : 1);
    std::vector<Complex> numbers;
    if (const auto* constant = std::get_if<Complex>(&values.given)) numbers.assign(1, *constant);
    if (const auto* given = std::get_if<std::vector<Complex>>(&values.given)) numbers = *given;
    if (const auto* function = std::get_if<Values::Function>(&values.given); function != nullptr && count > 0)
      numbers = (*function)(places(corners));

    const bool uniform =
        std::holds_alternative<Complex>(values.given) || (components == 3 && numbers.size() == 3);
    const std::size_t width = uniform ? numbers.size() : numbers.size() == count ? 1 : components;
    if (!uniform && numbers.size() != count * width)
      refuse(R"(the condition on "{}" has {} numbers for {} {})", name, numbers.size(), count,
             corners ? "corners" : "triangles");
    std::vector<Complex> spread(count * components);
    for (std::size_t index = 0; index < spread.size(); ++index) {
      const std::size_t place = index / components;
      spread[index] = numbers[(uniform ? 0 : place * width) + index % width];
      if (!std::isfinite(spread[index].real()) || !std::isfinite(spread[index].imag()))
        refuse(R"(the condition on "{}" is not finite at index {}, triangle {})", name, place,
               triangles[corners ? place / 3 : place]);
      if (width < components && !one_will_do && spread[index] != 0.0)
        refuse(
            R"(the condition on "{}" has one real or complex number where the kernel needs a vector of three)",
            name);
    }
    return spread;
  }

  [[nodiscard]] std::vector<Point> places(bool corners) const {
    std::vector<Point> points;
    for (const int triangle : triangles) {
      if (!corners) points.push_back(mesh.centroids()[triangle]);
      for (int corner = 0; corner < 3 && corners; ++corner)
        points.push_back(mesh.vertices()[mesh.triangles()[triangle][corner]]);
    }
    return points;
  }

  [[nodiscard]] std::vector<Complex> right_sides(const Robin& condition) const {
    if (!condition.against_normal) return read(condition.g, false);
    if (components == 1)
      refuse(R"(the condition on "{}" is a pressure, which needs the kernel Stokes or Kelvin)", name);
    const std::vector<Complex> pressures = TermReader{mesh, triangles, name, 1}.read(condition.g, true);
    std::vector<Complex> tractions;
    for (std::size_t index = 0; index < triangles.size(); ++index) {
      for (const double along : mesh.normals()[triangles[index]])
        tractions.push_back(-pressures[index] * along);
    }
    return tractions;
  }
};

void add_condition(const TermReader& reader, const Robin& condition, double length, Boundary& boundary) {
  const std::size_t components = reader.components;
  const std::vector<Complex> all_a = reader.read(condition.a, true);
  const std::vector<Complex> all_b = reader.read(condition.b, true);
  const std::vector<Complex> all_g = reader.right_sides(condition);
  const bool varies =
      !boundary.corner_rises.empty() && std::holds_alternative<Values::Function>(condition.g.given) &&
      !std::holds_alternative<Values::Function>(condition.a.given) && std::ranges::count(all_b, 0.0) > 0;
  const std::vector<Complex> corner_g =
      varies ? reader.read(condition.g, false, true) : std::vector<Complex>{};
  for (std::size_t index = 0; index < all_g.size(); ++index) {
    const auto [a, b, g] = std::array{all_a[index], all_b[index], all_g[index]};
    const std::size_t listed = index / components;
    if (a == 0.0 && b == 0.0)
      refuse(R"(the condition on "{}" has a = b = 0 at index {}, and so says nothing)", reader.name, listed);
    boundary.complex = boundary.complex || a.imag() != 0 || b.imag() != 0 || g.imag() != 0;
    const std::size_t place = reader.triangles[listed] * components + index % components;
    boundary.triangles[place] = a == 0.0 || std::abs(b) >= std::abs(a) * length
                                    ? Freedom{0, g / b, 1, -a / b}
                                    : Freedom{g / a, 0, -b / a / length, 1 / length};
    for (std::size_t corner = 0; corner < 3 && varies && b == 0.0; ++corner) {
      const Complex rise = (corner_g[(3 * listed + corner) * components + index % components] - g) / a;
      boundary.corner_rises[3 * place + corner] = rise;
      boundary.complex = boundary.complex || rise.imag() != 0;
    }
  }
}

}  // namespace

std::vector<int> triangles_of(const Mesh& mesh, const std::string& name) {
  if (name != "*") {
    const auto group = std::ranges::find(mesh.groups(), name, &Group::name);
    if (group == mesh.groups().end())
      refuse(R"(there is no group "{}"; {}, and "*" names the whole mesh)", name, listed_groups(mesh));
    return group->triangles;
  }
  return assign_groups(mesh, {name}, "group").triangles[0];
}

Assignment assign_groups(const Mesh& mesh, const std::vector<std::string>& names, const char* role) {
  Assignment assignment{std::vector<int>(mesh.size(), -1), std::vector<std::vector<int>>(names.size())};
  std::map<std::string_view, const Group*> groups;
  for (const Group& group : mesh.groups()) groups[group.name] = &group;
  int rest = -1;
  for (int index = 0; index < std::ssize(names); ++index) {
    if (names[index] == "*") {
      rest = index;
      continue;
    }
    const auto group = groups.find(names[index]);
    if (group == groups.end())
      refuse(R"(there is no group "{}" for a {}; {}, and "*" names all that have no other)", names[index],
             role, listed_groups(mesh));
    for (const int triangle : assignment.triangles[index] = group->second->triangles) {
      if (const int other = std::exchange(assignment.name_of[triangle], index); other >= 0)
        refuse(R"(triangle {} is in both "{}" and "{}", and can have only one {})", triangle, names[other],
               names[index], role);
    }
  }
  std::vector<int> left;
  for (int triangle = 0; triangle < std::ssize(assignment.name_of); ++triangle) {
    if (assignment.name_of[triangle] >= 0) continue;
    assignment.name_of[triangle] = rest;
    left.push_back(triangle);
  }
  if (rest >= 0) assignment.triangles[rest] = left;
  if (rest < 0 && !left.empty())
    refuse(
        R"({} triangles have no {}, the first of them triangle {}; {}, and "*" names all that have no other)",
        left.size(), role, left[0], listed_groups(mesh));
  return assignment;
}

Boundary boundary_of(const Mesh& mesh, const Conditions& conditions, double length, int components,
                     bool at_corners) {
  std::vector<std::string> names;
  for (const auto& [name, condition] : conditions) names.push_back(name);
  const Assignment assignment = assign_groups(mesh, names, "condition");
  const std::size_t size = mesh.size() * components;
  Boundary boundary{std::vector<Freedom>(size), std::vector<Complex>(at_corners ? 3 * size : 0), false, {}};
  for (const auto& [name, condition] : conditions) {
    const std::vector<int>& triangles = assignment.triangles[boundary.counts.size()];
    boundary.counts.emplace_back(name, triangles.size());
    add_condition({mesh, triangles, name, static_cast<std::size_t>(components)}, condition, length, boundary);
  }
  return boundary;
}

}  // namespace farfield::bem
