// The equations of a square matrix of layers: its preconditioner, and every inner tolerance.
#pragma once

#include "fmm/bem/equations.hpp"
#include "fmm/bem/layer_matrix.hpp"

namespace farfield::bem {

struct System {
  /// With its diagonal, and scaled so that its norm is near 1.
  Layers layers;
  /// Some unknowns are fluxes, which only the single layer decides.
  bool first_kind = false;
  /// Each of those is wanted, and not only their integrals. The single layer's errors then grow as the
  /// triangles shrink.
  bool each_flux = false;
  /// How much errors are known to be magnified, in the system and in what is taken from its unknowns.
  double gain = 1;
  /// For each triangle, the region in which the unknown is decided only up to a constant, or -1. It may be
  /// empty.
  std::vector<int> floating = {};
  int sides = 1;
  bool complex = false;  ///< A right-hand side is.
  /// Gives right-hand side `index`. The first call for each allowance has index 0.
  std::function<std::vector<Complex>(int index, const Allowance&)> right_side = {};
  /// If given, how much larger a solution is than the part of it that matters.
  std::function<double(const std::vector<Complex>& unknowns)> gain_for = {};
};

Solved solve_system(const Machine& machine, const System& system);

/// Roughly what a solve holds at its peak.
double bytes_for_solve(std::size_t triangles, std::size_t sides, bool complex, double tolerance);

}  // namespace farfield::bem
