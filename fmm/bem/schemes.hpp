// What each scheme does for a solve: finds its unknowns, and from those the field on the surface.
#pragma once

#include "fmm/bem/equations.hpp"
#include "fmm/bem/problem.hpp"

namespace farfield::bem {

using Incidents = std::vector<std::optional<Incident>>;

Solved solve_by_collocation(const Machine& machine, const Problem& problem,
                            const std::shared_ptr<const Surface>& surface, const Incidents& incidents);
void set_collocated_field(Solution::State& state, std::vector<Complex> unknowns);

/// For the scalar and the elastic kernels. The unknowns are the coefficients of galerkin/traces.hpp.
Solved solve_for_traces(const Machine& machine, const Problem& problem,
                        const std::shared_ptr<const Surface>& surface, const Incidents& incidents);
void set_traces(Solution::State& state, std::vector<Complex> coefficients);

/// For Maxwell's kernel. The unknowns are the coefficients of `rwg_space`.
Solved solve_for_currents(const Machine& machine, const Problem& problem,
                          const std::shared_ptr<const Surface>& surface, const Incidents& incidents);
void set_currents(Solution::State& state, std::vector<Complex> coefficients);

}  // namespace farfield::bem
