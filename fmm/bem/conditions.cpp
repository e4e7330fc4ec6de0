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

std::vector<Complex> numbers_on(const Mesh& mesh, const std::vector<int>& triangles, const Values& values,
                                const std::string& name) {
  std::vector<Complex> numbers;
  if (const auto* constant = std::get_if<Complex>(&values.given)) numbers.assign(triangles.size(), *constant);
  if (const auto* given = std::get_if<std::vector<Complex>>(&values.given)) numbers = *given;
  if (const auto* function = std::get_if<Values::Function>(&values.given);
      function != nullptr && !triangles.empty()) {
    std::vector<Point> centroids;
    centroids.reserve(triangles.size());
    for (const int triangle : triangles) centroids.push_back(mesh.centroids()[triangle]);
    numbers = (*function)(centroids);
  }
  if (numbers.size() != triangles.size())
    refuse(R"(the condition on "{}" has {} numbers for {} triangles)", name, numbers.size(),
           triangles.size());
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (!std::isfinite(numbers[index].real()) || !std::isfinite(numbers[index].imag()))
      refuse(R"(the condition on "{}" is not finite at index {}, triangle {})", name, index,
             triangles[index]);
  }
  return numbers;
}

}  // namespace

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

Boundary boundary_of(const Mesh& mesh, const Conditions& conditions, double length) {
  std::vector<std::string> names;
  for (const auto& [name, condition] : conditions) names.push_back(name);
  const Assignment assignment = assign_groups(mesh, names, "condition");
  Boundary boundary{std::vector<Freedom>(mesh.size()), false, {}};
  for (const auto& [name, condition] : conditions) {
    const std::vector<int>& triangles = assignment.triangles[boundary.counts.size()];
    boundary.counts.emplace_back(name, triangles.size());
    const std::vector<Complex> all_a = numbers_on(mesh, triangles, condition.a, name);
    const std::vector<Complex> all_b = numbers_on(mesh, triangles, condition.b, name);
    const std::vector<Complex> all_g = numbers_on(mesh, triangles, condition.g, name);
    for (std::size_t index = 0; index < triangles.size(); ++index) {
      const auto [a, b, g] = std::array{all_a[index], all_b[index], all_g[index]};
      if (a == 0.0 && b == 0.0)
        refuse(R"(the condition on "{}" has a = b = 0 at index {}, and so says nothing)", name, index);
      boundary.complex = boundary.complex || a.imag() != 0 || b.imag() != 0 || g.imag() != 0;
      boundary.triangles[triangles[index]] = a == 0.0 || std::abs(b) >= std::abs(a) * length
                                                 ? Freedom{0, g / b, 1, -a / b}
                                                 : Freedom{g / a, 0, -b / a / length, 1 / length};
    }
  }
  return boundary;
}

}  // namespace farfield::bem
