// What each connected part of the domain needs apart from the equations.
#pragma once

#include "fmm/bem/problem.hpp"

namespace farfield::bem {

/// For each region, whether its conditions or this incident field give it any field. Refuses a point source
/// outside the domain, and fluxes that do not balance in a floating region.
std::vector<bool> driven_regions(const Machine& machine, const Problem& problem, const Surface& surface,
                                 const std::optional<Incident>& incident);

/// For each region, over its triangles by their areas.
std::vector<Complex> means_by_region(const Problem& problem, const std::vector<Complex>& values);

/// A solution's size over that of its variation, which alone makes the fluxes, velocities and scattered
/// waves.
double level_over_variation(const Problem& problem, const std::vector<Complex>& value,
                            const std::vector<Complex>& flux);

}  // namespace farfield::bem
