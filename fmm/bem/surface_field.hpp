// A solution's quantities on the surface, from its values and fluxes there.
#pragma once

#include "fmm/bem/background.hpp"

namespace farfield::bem {

/// At a point of a triangle, in the surface's units, for Galerkin's scheme.
Sample sample_on(const Solution::State& state, int triangle, const Point& point, Quantity quantity);

/// The gradient at each centroid, for collocation.
std::vector<Complex> fitted_gradients(const Machine& machine, const Solution::State& state);

/// A triangle that a point on the surface lies in.
int triangle_under(const Surface& surface, const Point& point);

}  // namespace farfield::bem
