// From the user's conditions, group by group, to what is known and unknown on each triangle.
#pragma once

#include "farfield/bem.hpp"

namespace farfield::bem {

/// Which of some named groups each triangle is in.
struct Assignment {
  std::vector<int> name_of;                 ///< For each triangle, an index into the names.
  std::vector<std::vector<int>> triangles;  ///< For each name.
};

/// "*" takes the triangles that are left. Refuses a name that is no group's, and a triangle with two or none.
/// `role` is what a name stands for, such as "condition".
Assignment assign_groups(const Mesh& mesh, const std::vector<std::string>& names, const char* role);

/// A condition leaves a line of values and fluxes, `known + x * free`, and the solve finds `x`.
struct Freedom {
  Complex known_value;
  Complex known_flux;
  Complex free_value;
  Complex free_flux;

  [[nodiscard]] bool fixes_value() const { return free_value == 0.0; }
  [[nodiscard]] bool frees_value() const { return free_value == 1.0; }
  [[nodiscard]] bool fixes_flux() const { return free_flux == 0.0; }
};

struct Boundary {
  std::vector<Freedom> triangles;  ///< For each component of each.
  /// For each of those and each corner, how much more the known value is there. Empty unless it is asked for.
  std::vector<Complex> corner_rises;
  bool complex = false;
  std::vector<std::pair<std::string, std::size_t>> counts;
};

/// `x` is the value or, where the condition mostly fixes that, the flux times `length`.
Boundary boundary_of(const Mesh& mesh, const Conditions& conditions, double length, int components,
                     bool at_corners);

/// Refuses a name that is no group's. "*" is the whole mesh.
std::vector<int> triangles_of(const Mesh& mesh, const std::string& name);

}  // namespace farfield::bem
