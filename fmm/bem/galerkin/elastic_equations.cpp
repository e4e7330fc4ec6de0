// Somigliana's identity, for a solid or a viscous fluid. With `s` = 1 outside and -1 inside, the residual
//
//   u / 2 - s K u + s V t - incident
//
// is tested with each unknown's own function: a constant for a traction, and a hat for a displacement. So a
// body with only tractions has an equation of the second kind. On an open sheet or a rigid body it has the
// whole of `u`, and no `K`.
#include "fmm/bem/background.hpp"
#include "fmm/bem/galerkin/block_inverse.hpp"
#include "fmm/bem/galerkin/traces.hpp"

namespace farfield::bem {
namespace {

/// The hats and the constants as one space.
Space both_spaces(const Traces& traces) {
  Space both = traces.values;
  const Space constants = constant_space(traces.surface.size(), 3, 0, Basis::linear);
  both.shares.insert(both.shares.end(), constants.shares.begin(), constants.shares.end());
  return both;
}

}  // namespace

void add_elastic_equations(const Machine& machine, const Traces& traces, const std::vector<int>& unknowns,
                           WeakSystem& system) {
  std::vector<bool> is_unknown(traces.size());
  for (const int unknown : unknowns) {
    is_unknown[unknown] = true;
    system.combine.add(unknown, unknown, 1);
  }
  const bool any_value = unknowns.back() >= 3 * traces.surface.size();
  const Space test = (any_value ? both_spaces(traces) : traces.fluxes).weighted([&](const Share& share) {
    return is_unknown[share.function] ? 1 : 0;
  });
  for (const Form& layer : traces.layers())
    system.forms.push_back(
        layer.between(test.weighted([](const Share& /*share*/) { return -1; }), layer.trial));
  add_mass(traces.surface, test, traces.values.weighted([&](const Share& share) {
    return traces.has_double_layer[traces.problem.mesh.piece_of()[share.element]] ? 0.5 : 1;
  }),
           system.local);
  system.rough_inverse = [&] { return RoughInverse{block_inverse(machine, system, unknowns, {9, 168})}; };
}

void add_elastic_incident(const Machine& machine, const Traces& traces, const Incident& incident,
                          double tolerance, std::vector<Complex>& residuals) {
  const std::optional<Incident> given = incident;
  const auto value = [&](int /*triangle*/, const Point& point) {
    const Sample field =
        incident_at(traces.problem, given, traces.surface.global(point), Quantity::potential);
    return std::array{field[0], field[1], field[2]};
  };
  add_tested(machine, traces.surface, both_spaces(traces), singularity_of(incident, traces.surface),
             tolerance, value, residuals);
}

}  // namespace farfield::bem
