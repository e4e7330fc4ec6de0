// The symmetric equations of a scalar kernel. With `s` = 1 outside and -1 inside, the two residuals are
//
//   u / 2 - s K u + s V q - incident                against each triangle's constant
//   s q / 2 + K' q + W u - s d incident / dn        against each vertex's hat
//
// An unknown flux takes the first, and an unknown value the second. Where that alone would fail for what a
// body encloses, each takes some of the other too. On an open sheet the first has the whole of `u`, and no
// `K`.
#include "fmm/bem/background.hpp"
#include "fmm/bem/galerkin/traces.hpp"
#include "fmm/bem/preconditioner.hpp"

namespace farfield::bem {
namespace {

/// For each triangle, the weight of the first residual in its corners' equations.
std::vector<Complex> value_couplings(const Traces& traces, bool burton_miller) {
  const Problem& problem = traces.problem;
  const Complex k = traces.surface.wavenumber;
  // A constant is nearly in the kernel of `W` until a condition holds it, or the kernel decays.
  std::vector<bool> held(problem.mesh.pieces().size(), k.imag() * traces.surface.single_norm > 0.45);
  for (int triangle = 0; triangle < traces.surface.size(); ++triangle) {
    if (traces.holds_value(triangle, 0)) held[problem.mesh.piece_of()[triangle]] = true;
  }
  std::vector<Complex> couplings;
  for (const int piece : problem.mesh.piece_of()) {
    const double width = single_layer_norm(problem.mesh.pieces()[piece]) / traces.surface.unit;
    couplings.push_back(problem.is_body(piece)
                            ? Complex(held[piece] ? 0 : 0.5 / width, burton_miller ? -0.5 * k.real() : 0)
                            : 0);
  }
  return couplings;
}

/// Collocation's local inverse is near enough. `couplings` are the weights of the second residual.
Sparse flux_inverse(const Machine& machine, const Traces& traces, const std::vector<Complex>& couplings) {
  const Surface& surface = traces.surface;
  Layers layers{traces.kernel.surface, surface.centroid_rows(0, 0), std::vector<Column>(surface.size()),
                std::vector<Complex>(surface.size(), 1)};
  for (int triangle = 0; triangle < surface.size(); ++triangle) {
    if (!traces.holds_value(triangle, 0)) continue;
    const Freedom& freedom = traces.problem.boundary.triangles[triangle];
    layers.rows[triangle].value = 1;
    layers.columns[triangle].charge = traces.problem.sign / surface.single_norm;
    layers.diagonal[triangle] = 0.25 * (couplings[triangle] * traces.problem.sign / surface.single_norm +
                                        freedom.free_value / freedom.free_flux * traces.flux_unit);
  }
  Sparse inverse = local_inverse(machine, layers, 32);
  inverse.rows = inverse.columns = traces.size();
  return inverse;
}

/// `W` times a single layer is a quarter of the identity, between inverse mass matrices. A polynomial of the
/// first degree inverts each to 22%. The layer decays as fast as the wave turns, so that it has no resonance.
void add_value_inverse(const Traces& traces, const std::vector<bool>& is_unknown,
                       const std::vector<double>& areas, RoughInverse& inverse) {
  const Space hats =
      traces.values.weighted([&](const Share& share) { return is_unknown[share.function] ? 1 : 0; });
  if (hats.shares.empty()) return;
  inverse.opposite =
      Form(traces.kernel.surface, Yukawa{std::abs(traces.problem.wavenumber)}).between(hats, hats);
  add_mass(traces.surface, hats, hats, inverse.around);
  for (auto& [row, column, value] : inverse.around.entries) value *= -2 * 3.12 / (areas[row] * areas[column]);
  for (int value = traces.surface.size(); value < traces.size(); ++value)
    inverse.around.add(value, value, is_unknown[value] ? 2 * 3.9 / areas[value] : 0);
}

}  // namespace

void add_scalar_equations(const Machine& machine, const Traces& traces, const std::vector<int>& unknowns,
                          WeakSystem& system) {
  const Problem& problem = traces.problem;
  const Surface& surface = traces.surface;
  const double over_length = 1 / surface.single_norm;
  const auto [single, dipole] = traces.layers();
  const Space negated = traces.fluxes.weighted([](const Share& /*share*/) { return -1; });
  const Space hats = traces.closed(traces.values);
  system.forms = {
      single.between(negated, single.trial), dipole.between(negated, dipole.trial),
      traces.kernel.layer(true, false).between(hats, traces.fluxes.weighted([&](const Share& /*share*/) {
        return over_length;
      })),
      traces.kernel.layer(true, true).between(hats, hats)};
  add_mass(surface, traces.fluxes, traces.values.weighted([&](const Share& share) {
    return problem.is_closed_at(share.element) ? 0.5 : 1;
  }),
           system.local);
  add_mass(surface, hats, traces.closed(traces.fluxes, problem.sign / 2 * over_length), system.local);

  std::vector<bool> is_unknown(traces.size());
  for (const int unknown : unknowns) is_unknown[unknown] = true;
  std::vector<double> areas(traces.size());
  for (const Share& share : hats.shares) areas[share.function] += surface.panels[share.element].area / 3;
  const std::vector<Complex> of_first = value_couplings(traces, machine.options.burton_miller);
  std::vector<Complex> of_second(surface.size());
  for (const int unknown : unknowns)
    system.combine.add(unknown, unknown, unknown < surface.size() ? 1 / surface.panels[unknown].area : 1);
  for (const Share& share : hats.shares) {
    const int triangle = share.element;
    if (machine.options.burton_miller) of_second[triangle] = {0, problem.coupling_length(surface, triangle)};
    if (is_unknown[triangle])
      system.combine.add(triangle, share.function, of_second[triangle] / (3 * areas[share.function]));
    if (is_unknown[share.function]) system.combine.add(share.function, triangle, of_first[triangle] / 3.0);
  }
  system.rough_inverse = [&machine, &traces, is_unknown, areas, of_second, first_kind = system.first_kind] {
    RoughInverse inverse;
    if (first_kind) inverse.near = flux_inverse(machine, traces, of_second);
    add_value_inverse(traces, is_unknown, areas, inverse);
    return inverse;
  };
}

void add_scalar_incident(const Machine& machine, const Traces& traces, const Incident& incident,
                         double tolerance, std::vector<Complex>& residuals) {
  const Surface& surface = traces.surface;
  const std::optional<Incident> given = incident;
  const auto value = [&](int /*triangle*/, const Point& point) {
    return std::array<Complex, 3>{
        incident_at(traces.problem, given, surface.global(point), Quantity::potential)[0]};
  };
  const auto slope = [&](int triangle, const Point& point) {
    const Sample gradient = incident_at(traces.problem, given, surface.global(point), Quantity::gradient);
    return std::array<Complex, 3>{times_normal(gradient, surface.panels[triangle].normal)[0] * surface.unit};
  };
  add_tested(machine, surface, traces.fluxes, singularity_of(incident, surface), tolerance, value, residuals);
  add_tested(machine, surface, traces.closed(traces.values, traces.problem.sign),
             singularity_of(incident, surface), tolerance, slope, residuals);
}

}  // namespace farfield::bem
