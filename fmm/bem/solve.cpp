// The boundary integral equation of a problem, and its solution.
//
// At each centroid, the field's limit from the domain is added to `a s` times its normal derivative's:
//
//   (1 + a s d/dn) (incident + s K u - s V q)  =  (u + a s q) / 2
//
// On an open sheet `a` is 0, and the right-hand side is the whole of `u`.
#include <numbers>

#include "fmm/bem/regions.hpp"
#include "fmm/bem/system.hpp"
#include "fmm/bem/winding.hpp"

namespace farfield::bem {
namespace {

/// The left-hand side's weights. The textbook's `a = i / k` lets the hypersingular layer, which is the least
/// accurate, outweigh the rest. A small part of an edge is enough, but for a body with many resonances to
/// keep apart.
std::vector<Row> equation_rows(const Problem& problem, const Surface& surface, bool burton_miller) {
  std::vector<Row> rows = surface.centroid_rows(-1, 0);
  const double strength = burton_miller ? std::copysign(problem.coupling(), problem.wavenumber.real()) : 0;
  const double edges = std::max(0.25, problem.resonance() / 4);
  for (Row& row : rows) {
    if (strength == 0 || !problem.is_closed_at(row.own)) continue;
    const double edge = std::sqrt(4 / std::numbers::sqrt3 * surface.panels[row.own].area);
    row.slope = {0, -problem.sign * strength * std::min(1 / std::abs(surface.wavenumber), edges * edge)};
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
    const auto [value, gradient] =
        incident_at(incident, problem.wavenumber, centroids[row.own], problem.middle());
    const Complex slope =
        gradient[0] * row.direction[0] + gradient[1] * row.direction[1] + gradient[2] * row.direction[2];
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

void set_field(Solution::State& state, std::vector<Complex> unknowns) {
  const Problem& problem = *state.problem;
  for (const Region& region : problem.regions) state.levels.push_back(region.level);
  if (const auto* uniform = state.incident ? std::get_if<UniformField>(&*state.incident) : nullptr)
    state.levels.back() = dot(uniform->gradient, problem.middle());
  std::tie(state.value, state.flux) = boundary_field(problem, std::move(unknowns));
  const std::vector<Complex> means = means_by_region(problem, state.value);
  for (int triangle = 0; triangle < std::ssize(state.value); ++triangle) {
    const int region = problem.region_of(triangle);
    state.value[triangle] += problem.floats(region) ? -means[region] : state.levels[region];
    if (!state.driven[region]) state.value[triangle] = state.flux[triangle] = 0;
  }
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

Outline outline_of(const Problem& problem, std::size_t sides, const Options& options) {
  const std::size_t size = problem.mesh.size();
  const Place place = checked_place(problem.kernel, options, size, size);
  const double bytes =
      bytes_for_solve(size, sides, is_complex(problem.kernel) || problem.boundary.complex, options.tolerance);
  check_room(place, bytes, "the solve");
  const double k = std::fabs(problem.wavenumber.real());
  return {place.name(), options.burton_miller && problem.coupling() > 0 ? "Burton-Miller" : "direct",
          static_cast<std::size_t>(bytes),
          k > 0 ? 2 * std::numbers::pi / k / problem.mesh.report().median_edge : 0, problem.boundary.counts};
}

std::vector<Solution> solve_for(const std::shared_ptr<const Problem>& problem,
                                const std::vector<std::optional<Incident>>& incidents,
                                const Options& options) {
  outline_of(*problem, incidents.size(), options);
  if (incidents.empty()) return {};
  const Machine machine(checked_place(problem->kernel, options, problem->mesh.size(), problem->mesh.size()),
                        options);
  const auto surface = std::make_shared<const Surface>(machine, problem->kernel, problem->mesh);
  check_apart(machine, *surface);
  std::vector<std::vector<bool>> driven;
  driven.reserve(incidents.size());
  for (const auto& incident : incidents)
    driven.push_back(driven_regions(machine, *problem, *surface, incident));

  const std::vector<Freedom>& freedoms = problem->boundary.triangles;
  System system = system_of(*problem, surface, options);
  system.sides = static_cast<int>(incidents.size());
  std::vector<Complex> known(freedoms.size());
  const bool has_data = std::ranges::any_of(
      freedoms, [](const Freedom& one) { return one.known_value != 0.0 || one.known_flux != 0.0; });
  system.right_side = [&](int index, const Allowance& allowance) {
    if (index == 0 && has_data) {
      known = LayerMatrix(machine,
                          layers_in(*problem, surface, system.layers.rows, &Freedom::known_value,
                                    &Freedom::known_flux),
                          allowance, {.products = 1})
                  .apply(std::vector<Complex>(known.size(), 1));
    }
    return right_side(*problem, *surface, system.layers.rows, known, incidents[index]);
  };
  Solved solved = solve_system(machine, system);

  Options kept = options;
  kept.stop_requested = {};
  kept.progress = {};
  std::vector<Solution> solutions;
  for (std::size_t side = 0; side < incidents.size(); ++side) {
    const Convergence& progress = solved.progress[side];
    Solution::State state{problem,      surface, kept, incidents[side],     {},
                          driven[side], {},      {},   progress.iterations, progress.residual,
                          solved.stats};
    set_field(state, std::move(solved.unknowns[side]));
    solutions.emplace_back(std::make_shared<Solution::State>(std::move(state)));
  }
  return solutions;
}

}  // namespace

Outline outline_solve(const Kernel& kernel, const Mesh& mesh, const Conditions& conditions, Side side,
                      std::span<const Incident> incidents, const Options& options) {
  return outline_of(Problem(kernel, mesh, conditions, side, incidents),
                    std::max<std::size_t>(incidents.size(), 1), options);
}

Solution solve(const Kernel& kernel, const Mesh& mesh, const Conditions& conditions, Side side,
               const std::optional<Incident>& incident, const Options& options) {
  if (incident) return solve_each(kernel, mesh, conditions, side, {&*incident, 1}, options)[0];
  return guarded([&] {
    return solve_for(std::make_shared<Problem>(kernel, mesh, conditions, side, std::span<const Incident>{}),
                     {std::nullopt}, options)[0];
  });
}

std::vector<Solution> solve_each(const Kernel& kernel, const Mesh& mesh, const Conditions& conditions,
                                 Side side, std::span<const Incident> incidents, const Options& options) {
  return guarded([&] {
    return solve_for(std::make_shared<Problem>(kernel, mesh, conditions, side, incidents),
                     {incidents.begin(), incidents.end()}, options);
  });
}

}  // namespace farfield::bem
