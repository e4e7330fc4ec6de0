// The boundary integral equation of a problem, and its solution.
//
// At each centroid, the field's limit from the domain is added to `a s` times its normal derivative's:
//
//   (1 + a s d/dn) (incident + s K u - s V q)  =  (u + a s q) / 2
//
// On an open sheet `a` is 0, and the right-hand side is the whole of `u`.
#include <numbers>

#include "fmm/bem/problem.hpp"
#include "fmm/bem/system.hpp"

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
    const auto [value, gradient] = incident_at(incident, problem.wavenumber, centroids[row.own]);
    const Complex slope =
        gradient[0] * row.direction[0] + gradient[1] * row.direction[1] + gradient[2] * row.direction[2];
    side[row.own] = value - row.slope * surface.unit * slope - known[row.own];
    if (!std::isfinite(std::abs(side[row.own].real()) + std::abs(side[row.own].imag())))
      throw std::range_error("the incident field or the conditions overflow on the surface");
  }
  return side;
}

void remove_means(const Problem& problem, std::vector<Complex>& values) {
  std::vector<std::pair<Complex, double>> sums(problem.mesh.pieces().size());
  for (std::size_t triangle = 0; triangle < values.size(); ++triangle) {
    if (problem.floating[triangle] < 0) continue;
    sums[problem.floating[triangle]].first += problem.mesh.areas()[triangle] * values[triangle];
    sums[problem.floating[triangle]].second += problem.mesh.areas()[triangle];
  }
  for (std::size_t triangle = 0; triangle < values.size(); ++triangle) {
    if (const int region = problem.floating[triangle]; region >= 0)
      values[triangle] -= sums[region].first / sums[region].second;
  }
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
  for (const auto& incident : incidents) check_balance(machine, *problem, *surface, incident);

  const std::vector<Freedom>& freedoms = problem->boundary.triangles;
  System system{layers_in(*problem, surface, equation_rows(*problem, *surface, options.burton_miller),
                          &Freedom::free_value, &Freedom::free_flux)};
  system.first_kind = system.each_flux =
      std::ranges::any_of(freedoms, [](const Freedom& one) { return one.free_value != 1.0; });
  system.floating = problem->floating;
  system.sides = static_cast<int>(incidents.size());
  system.complex = is_complex(problem->kernel) || problem->boundary.complex;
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
    std::vector<Complex> value = std::move(solved.unknowns[side]);
    std::vector<Complex> flux(value.size());
    remove_means(*problem, value);
    for (std::size_t triangle = 0; triangle < value.size(); ++triangle) {
      flux[triangle] = freedoms[triangle].known_flux + value[triangle] * freedoms[triangle].free_flux;
      value[triangle] = freedoms[triangle].known_value + value[triangle] * freedoms[triangle].free_value;
    }
    solutions.emplace_back(std::make_shared<Solution::State>(
        Solution::State{problem, surface, kept, incidents[side], std::move(value), std::move(flux),
                        solved.progress[side].iterations, solved.progress[side].residual, solved.stats}));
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
