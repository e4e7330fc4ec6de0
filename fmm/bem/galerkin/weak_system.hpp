// Galerkin's equations, as forms between sparse maps:
//
//   coefficients = known + expand x,    residuals = (forms + local) coefficients - incident,    combine
//   residuals = 0
//
// `x` is numbered as the coefficients are, and is 0 for those that are not unknowns. So are the equations,
// and the first of the residuals. Only the parts of the forms that the maps reach are ever made.
#pragma once

#include "fmm/bem/equations.hpp"
#include "fmm/bem/forms/form.hpp"

namespace farfield::bem {

/// `near + around opposite around`, where that form is of the opposite order to the equations'.
struct RoughInverse {
  Sparse near = {};
  std::optional<Form> opposite = {};
  SparseEntries around = {};
};

struct WeakSystem {
  explicit WeakSystem(int its_size) : size(its_size), residuals(its_size), known(its_size) {}

  int size;
  int residuals;
  std::vector<Complex> known;
  std::vector<Form> forms;
  SparseEntries local;
  SparseEntries expand;
  SparseEntries combine;
  std::function<RoughInverse()> rough_inverse;

  int sides = 1;
  bool complex = false;
  // These two are as in `Equations`.
  double gain = 1;
  double weakness = 1;
  /// If given, how much a solution shows errors to be magnified.
  std::function<double(const std::vector<Complex>& coefficients)> gain_for;
  /// Some unknowns are fluxes, which only the single layer decides. Its errors then grow as the triangles
  /// shrink.
  bool first_kind = false;
  /// What one incident field takes from the residuals.
  std::function<std::vector<Complex>(int side, double tolerance)> incident;
};

/// Its unknowns are the whole of the coefficients.
Solved solve_weak_system(const Machine& machine, const WeakSystem& system);

/// Adds the integrals of a field against a space's functions. `field(triangle, point)` is in the surface's
/// units, and may have a singularity at `source`.
void add_tested(const Machine& machine, const Surface& surface, const Space& space,
                const std::optional<Point>& source, double tolerance,
                const std::function<std::array<Complex, 3>(int, const Point&)>& field,
                std::vector<Complex>& sums);

}  // namespace farfield::bem
