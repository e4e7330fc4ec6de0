#include "fmm/bem/galerkin/traces.hpp"

#include <ranges>

#include "fmm/bem/background.hpp"
#include "fmm/bem/galerkin/free_modes.hpp"
#include "fmm/bem/galerkin/inner_pressure.hpp"
#include "fmm/bem/galerkin/levels.hpp"
#include "fmm/bem/schemes.hpp"

namespace farfield::bem {

namespace {

/// Where conditions disagree at a vertex, as at the rim of an inlet, each triangle has its way along its own
/// normal. That keeps the flow through each.
void keep_flows(const Traces& traces, std::vector<Complex>& known) {
  struct Rim {
    std::array<Point, 3> matrix = {};
    std::array<Complex, 3> pull = {};
    bool held = true;
  };
  std::vector<Rim> rims(traces.problem.mesh.vertices().size());
  const Boundary& boundary = traces.problem.boundary;
  for (int place = 0; place < 3 * traces.surface.size(); ++place) {
    const int triangle = place / 3;
    const Panel& panel = traces.surface.panels[triangle];
    Rim& rim = rims[traces.problem.mesh.triangles()[triangle][place % 3]];
    int held = 0;
    int free = 0;
    Complex outward = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int flux = traces.flux_at(triangle, axis);
      held += boundary.triangles[flux].fixes_value() ? 1 : 0;
      free += traces.holds_value(triangle, axis) ? 0 : 1;
      outward += panel.normal[axis] *
                 (boundary.triangles[flux].known_value + boundary.corner_rises[3 * flux + place % 3] -
                  known[traces.value_at(triangle, place % 3, axis)]);
    }
    rim.held = rim.held && (held == 3 || free == 3);
    for (int axis = 0; axis < 3 && held == 3; ++axis) {
      rim.matrix[axis] = rim.matrix[axis] + panel.area * panel.normal[axis] * panel.normal;
      rim.matrix[axis][axis] += 0.003 * panel.area;
      rim.pull[axis] += panel.area * panel.normal[axis] * outward;
    }
  }
  for (std::size_t vertex = 0; vertex < rims.size(); ++vertex) {
    const auto& [matrix, pull, held] = rims[vertex];
    for (int axis = 0; axis < 3 && held && matrix[0][0] > 0; ++axis) {
      const Point row = cross(matrix[(axis + 1) % 3], matrix[(axis + 2) % 3]);
      known[3 * (traces.surface.size() + vertex) + axis] +=
          (pull[0] * row[0] + pull[1] * row[1] + pull[2] * row[2]) / dot(row, matrix[axis]);
    }
  }
}

/// Whether the conditions give some triangles one rigid motion, to rounding. The first sets that motion.
bool moves_rigidly(const Problem& problem, const Surface& surface, const std::vector<int>& triangles) {
  const Boundary& boundary = problem.boundary;
  const auto given = [&](int triangle, int corner) {
    Point value;
    for (int axis = 0; axis < 3; ++axis) {
      const Freedom& freedom = boundary.triangles[3 * triangle + axis];
      value[axis] =
          freedom.fixes_value()
              ? (freedom.known_value + boundary.corner_rises[3 * (3 * triangle + axis) + corner]).real()
              : NAN;
    }
    return value;
  };
  const Panel& first = surface.panels[triangles[0]];
  const Point shift = given(triangles[0], 0);
  const Point side = first.corners[1] - first.corners[0];
  const Point other = first.corners[2] - first.corners[0];
  const Point across = 1 / dot(side, side) * cross(side, given(triangles[0], 1) - shift);
  const Point turn = across + dot(given(triangles[0], 2) - shift - cross(across, other), first.normal) /
                                  (2 * first.area) * side;
  return std::ranges::all_of(std::views::iota(std::size_t{0}, 3 * triangles.size()), [&](std::size_t place) {
    const int triangle = triangles[place / 3];
    const Point swing = cross(turn, surface.panels[triangle].corners[place % 3] - first.corners[0]);
    return length(given(triangle, static_cast<int>(place % 3)) - shift - swing) <=
           1e-12 * (length(shift) + length(swing));
  });
}

}  // namespace

Traces::Traces(const Problem& its_problem, const std::shared_ptr<const Surface>& its_surface)
    : problem(its_problem),
      surface(*its_surface),
      kernel(its_surface, problem.kernel),
      components(problem.components),
      flux_unit(modulus_of(problem.kernel) / (surface.single_norm * surface.unit)),
      fluxes(constant_space(surface.size(), components)),
      values(linear_space(problem.mesh, components, fluxes.size)) {
  fluxes.size = values.size;
  for (const std::vector<int>& triangles : problem.triangles_by_piece()) {
    const bool may_move = components == 3 && !problem.boundary.complex &&
                          problem.region_of(triangles[0]) == problem.unbounded();
    has_double_layer.push_back(problem.is_closed_at(triangles[0]) &&
                               !(may_move && moves_rigidly(problem, surface, triangles)));
  }
}

Space Traces::closed(const Space& space, double factor) const {
  return space.weighted([&](const Share& share) {
    return has_double_layer[problem.mesh.piece_of()[share.element]] ? factor : 0;
  });
}

std::array<Form, 2> Traces::layers() const {
  return {kernel.between({}, fluxes.weighted([&](const Share& /*share*/) {
            return -problem.sign / surface.single_norm;
          })),
          kernel.layer(false, true).between({}, closed(values, problem.sign))};
}

bool Traces::holds_value(int triangle, int component) const {
  const Freedom& freedom = problem.boundary.triangles[flux_at(triangle, component)];
  const double width = surface.panels[triangle].radius * surface.unit;
  return std::abs(freedom.free_value) * modulus_of(problem.kernel) < std::abs(freedom.free_flux) * width;
}

// A vertex's value is the mean of what the triangles around it hold it to, if any does. Any other triangle's
// flux follows from the mean of its corners' values.
std::pair<WeakSystem, std::vector<int>> Traces::constrained() const {
  WeakSystem system(size());
  std::vector<int> unknowns;
  std::vector<double> held_area(size());
  std::vector<std::vector<std::pair<int, Complex>>> terms(size());
  const int flux_count = surface.size() * components;
  for (int flux = 0; flux < flux_count; ++flux) {
    const int triangle = flux / components;
    if (!holds_value(triangle, flux % components)) continue;
    unknowns.push_back(flux);
    terms[flux].emplace_back(flux, 1);
    const Freedom& freedom = problem.boundary.triangles[flux];
    const Complex give = freedom.free_value / freedom.free_flux;
    const double area = surface.panels[triangle].area;
    for (int corner = 0; corner < 3; ++corner) {
      const int value = value_at(triangle, corner, flux % components);
      const Complex held =
          freedom.known_value + problem.boundary.corner_rises[3 * flux + corner] - give * freedom.known_flux;
      system.known[value] += (held - system.known[value]) * (area / (held_area[value] += area));
      if (give != 0.0) terms[value].emplace_back(flux, area * give * flux_unit);
    }
  }
  if (components == 3 && softness_of(problem.kernel) <= 0.1) keep_flows(*this, system.known);
  for (int value = flux_count; value < size(); ++value) {
    for (auto& term : terms[value]) term.second /= held_area[value];
    if (held_area[value] > 0) continue;
    unknowns.push_back(value);
    terms[value].emplace_back(value, 1);
  }
  for (int flux = 0; flux < flux_count; ++flux) {
    if (!terms[flux].empty()) continue;
    const Freedom& freedom = problem.boundary.triangles[flux];
    const Complex stiffness = freedom.free_flux / freedom.free_value / flux_unit;
    system.known[flux] = freedom.known_flux / flux_unit - stiffness * freedom.known_value;
    for (int corner = 0; corner < 3 && stiffness != 0.0; ++corner) {
      const int value = value_at(flux / components, corner, flux % components);
      system.known[flux] += stiffness / 3.0 * system.known[value];
      for (const auto& [unknown, factor] : terms[value])
        terms[flux].emplace_back(unknown, stiffness / 3.0 * factor);
    }
  }
  for (int row = 0; row < size(); ++row) {
    for (const auto& [unknown, factor] : terms[row]) system.expand.add(row, unknown, factor);
  }
  system.first_kind = unknowns[0] < flux_count;
  system.complex = is_complex(problem.kernel) || problem.boundary.complex;
  return {std::move(system), std::move(unknowns)};
}

Solved solve_for_traces(const Machine& machine, const Problem& problem,
                        const std::shared_ptr<const Surface>& surface, const Incidents& incidents) {
  const Traces traces(problem, surface);
  std::pair<WeakSystem, std::vector<int>> made = traces.constrained();
  WeakSystem& system = made.first;
  const bool solid = problem.components == 3;
  (solid ? add_elastic_equations : add_scalar_equations)(machine, traces, made.second, system);
  const InnerPressure pressures(traces, made.second, system);
  const Levels levels(traces, system);
  const FreeModes modes(machine, traces);
  modes.anchor(system);
  for (const auto& incident : incidents) modes.check_balance(system.known, incident);
  system.gain_for = [&](const std::vector<Complex>& coefficients) { return levels.over_rest(coefficients); };
  system.sides = static_cast<int>(incidents.size());
  for (const auto& incident : incidents) system.complex = system.complex || has_complex_strength(incident);
  system.incident = [&](int side, double tolerance) {
    std::vector<Complex> residuals(system.residuals);
    if (const std::optional<Incident>& incident = incidents[side]) {
      (solid ? add_elastic_incident : add_scalar_incident)(machine, traces, *incident, tolerance, residuals);
      pressures.add_incident(*incident, residuals);
    }
    return residuals;
  };
  Solved solved = solve_weak_system(machine, system);
  for (std::size_t side = 0; side < incidents.size(); ++side) {
    std::vector<Complex>& coefficients = solved.unknowns[side];
    levels.put_back(coefficients);
    modes.balance(coefficients, incidents[side]);
    modes.take_out(coefficients);
  }
  return solved;
}

void set_traces(Solution::State& state, std::vector<Complex> coefficients) {
  const Problem& problem = *state.problem;
  const Mesh& mesh = problem.mesh;
  const Traces traces(problem, state.surface);
  const int components = traces.components;
  state.vertex_value.resize(mesh.vertices().size() * components);
  for (int triangle = 0; triangle < traces.surface.size(); ++triangle) {
    const int region = problem.region_of(triangle);
    const double kept = state.driven[region] ? 1 : 0;
    const Point& centroid = mesh.centroids()[triangle];
    Sample value = weight_at(problem, centroid, Quantity::potential);
    for (int corner = 0; corner < 3; ++corner) {
      const int vertex = mesh.triangles()[triangle][corner];
      const Sample weight = weight_at(problem, mesh.vertices()[vertex], Quantity::potential);
      for (int component = 0; component < components; ++component) {
        const Complex own = coefficients[traces.value_at(triangle, corner, component)] + state.levels[region];
        state.vertex_value[vertex * components + component] = kept * (own + weight[component]);
        value[component] += own / 3.0;
      }
    }
    const Sample traction =
        times_normal(weight_at(problem, centroid, Quantity::stress), mesh.normals()[triangle]);
    for (int component = 0; component < components; ++component) {
      state.value.push_back(kept * value[component]);
      state.flux.push_back(kept * (coefficients[traces.flux_at(triangle, component)] * traces.flux_unit +
                                   traction[component]));
    }
  }
  WeakSystem rest(traces.size());
  rest.known = std::move(coefficients);
  if (components == 3) state.even_fields = Levels(traces, rest).fields;
  state.coefficients = std::move(rest.known);
}

}  // namespace farfield::bem
