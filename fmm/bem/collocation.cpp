// A problem's equation by collocation.
//
// At each centroid, the field's limit from the domain is added to `a s` times its normal derivative's:
//
//   (1 + a s d/dn) (incident + s K u - s V q)  =  (u + a s q) / 2
//
// On an open sheet `a` is 0, and the right-hand side is the whole of `u`.
#include "fmm/bem/background.hpp"
#include "fmm/bem/regions.hpp"
#include "fmm/bem/schemes.hpp"
#include "fmm/bem/system.hpp"

namespace farfield::bem {
namespace {

/// The left-hand side's weights.
std::vector<Row> equation_rows(const Problem& problem, const Surface& surface, bool burton_miller) {
  std::vector<Row> rows = surface.centroid_rows(-1, 0);
  for (Row& row : rows) {
    if (burton_miller && problem.is_closed_at(row.own))
      row.slope = {0, -problem.sign * problem.coupling_length(surface, row.own)};
  }
  return rows;
}

/// The equation's terms in the known or in the free part of each triangle's value and flux.
Layers layers_in(const Problem& problem, const std::shared_ptr<const Surface>& surface,
                 const std::vector<Row>& rows, Complex Freedom::* value, Complex Freedom::* flux) {
  Layers layers{surface, rows, {}};
  layers.columns.reserve(rows.size());
  layers.diagonal.reserve(rows.size());
  for (const Row& row : rows) {
    const Freedom& freedom = problem.boundary.triangles[row.own];
    layers.columns.push_back(problem.column_of(*surface, row.own, freedom.*value, freedom.*flux));
    layers.diagonal.push_back((problem.is_closed_at(row.own) ? 0.5 : 1) *
                              (freedom.*value - row.slope * surface->unit * (freedom.*flux)));
  }
  return layers;
}

std::vector<Complex> right_side(const Problem& problem, const Surface& surface, const std::vector<Row>& rows,
                                const std::vector<Complex>& known, const std::optional<Incident>& incident) {
  std::vector<Complex> side(rows.size());
  const std::vector<Point>& centroids = problem.mesh.centroids();
  for (const Row& row : rows) {
    const Complex value = incident_at(problem, incident, centroids[row.own], Quantity::potential)[0];
    const Complex slope = times_normal(incident_at(problem, incident, centroids[row.own], Quantity::gradient),
                                       row.direction)[0];
    side[row.own] = value - row.slope * surface.unit * slope - known[row.own];
    if (!std::isfinite(std::abs(side[row.own].real()) + std::abs(side[row.own].imag())))
      throw std::range_error("the incident field or the conditions overflow on the surface");
  }
  return side;
}

/// The values and the fluxes, without the levels.
std::pair<std::vector<Complex>, std::vector<Complex>> boundary_field(const Problem& problem,
                                                                     std::vector<Complex> unknowns) {
  std::vector<Complex> flux(unknowns.size());
  for (std::size_t triangle = 0; triangle < unknowns.size(); ++triangle) {
    const Freedom& freedom = problem.boundary.triangles[triangle];
    flux[triangle] = freedom.known_flux + unknowns[triangle] * freedom.free_flux;
    unknowns[triangle] = freedom.known_value + unknowns[triangle] * freedom.free_value;
  }
  return {std::move(unknowns), std::move(flux)};
}

/// Without its right-hand sides.
System system_of(const Problem& problem, const std::shared_ptr<const Surface>& surface,
                 const Options& options) {
  const std::vector<Freedom>& freedoms = problem.boundary.triangles;
  System system{layers_in(problem, surface, equation_rows(problem, *surface, options.burton_miller),
                          &Freedom::free_value, &Freedom::free_flux)};
  system.first_kind = system.each_flux = !std::ranges::all_of(freedoms, &Freedom::frees_value);
  system.complex = is_complex(problem.kernel) || problem.boundary.complex;
  for (int triangle = 0; triangle < surface->size(); ++triangle)
    system.floating.push_back(problem.floats(problem.region_of(triangle)) ? problem.region_of(triangle) : -1);
  // The values on a thin body's two faces have nearly the same equation, and the iteration meets that late.
  if (std::ranges::any_of(freedoms, &Freedom::frees_value))
    system.gain = std::max(0.03 * problem.thinness(), 1.0);
  if (problem.wavenumber == 0.0) return system;
  system.gain_for = [&problem](const std::vector<Complex>& unknowns) {
    const auto [value, flux] = boundary_field(problem, unknowns);
    return level_over_variation(problem, value, flux);
  };
  return system;
}

}  // namespace

Solved solve_by_collocation(const Machine& machine, const Problem& problem,
                            const std::shared_ptr<const Surface>& surface, const Incidents& incidents) {
  const std::vector<Freedom>& freedoms = problem.boundary.triangles;
  System system = system_of(problem, surface, machine.options);
  system.sides = static_cast<int>(incidents.size());
  std::vector<Complex> known(freedoms.size());
  const bool has_data = std::ranges::any_of(
      freedoms, [](const Freedom& one) { return one.known_value != 0.0 || one.known_flux != 0.0; });
  system.right_side = [&](int index, const Allowance& allowance) {
    if (index == 0 && has_data) {
      known = LayerMatrix(machine,
                          layers_in(problem, surface, system.layers.rows, &Freedom::known_value,
                                    &Freedom::known_flux),
                          allowance, {.products = 1})
                  .apply(std::vector<Complex>(known.size(), 1));
    }
    return right_side(problem, *surface, system.layers.rows, known, incidents[index]);
  };
  return solve_system(machine, system);
}

void set_collocated_field(Solution::State& state, std::vector<Complex> unknowns) {
  const Problem& problem = *state.problem;
  std::tie(state.value, state.flux) = boundary_field(problem, std::move(unknowns));
  const std::vector<Complex> means = means_by_region(problem, state.value);
  for (int triangle = 0; triangle < std::ssize(state.value); ++triangle) {
    const int region = problem.region_of(triangle);
    state.value[triangle] += problem.floats(region) ? -means[region] : state.levels[region];
    if (!state.driven[region]) state.value[triangle] = state.flux[triangle] = 0;
  }
}

}  // namespace farfield::bem
