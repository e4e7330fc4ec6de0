// The current on a perfect conductor, times the medium's impedance. It makes the fields `E = i k S J` and
// `H = curl S J`, where `S` is the single layer of Maxwell's kernel.
//
// Each RWG function tests the total electric field. On a closed piece, it also tests `J - s n x H`, with `s`
// = 1 outside and -1 inside. That takes away the resonances of what the piece encloses.
#include "fmm/bem/background.hpp"
#include "fmm/bem/galerkin/block_inverse.hpp"
#include "fmm/bem/schemes.hpp"
#include "kernels/arithmetic.hpp"

namespace farfield::bem {
namespace {

/// More of the magnetic equation takes fewer iterations, but it is the less accurate, most of all at sharp
/// edges.
constexpr double magnetic_weight = 0.25;

/// Right-hand sides as combinations of a few orthonormal ones.
struct Span {
  std::vector<std::vector<Complex>> basis;
  std::vector<std::vector<Complex>> weights;  ///< For each side.
};

Span span_of(const Machine& machine, const WeakSystem& system) {
  Span span{{}, std::vector<std::vector<Complex>>(system.sides)};
  // Sides that are far apart in a sweep add the most.
  std::vector<int> order = first_indices(system.sides);
  std::ranges::sort(order, {}, [](int side) { return host::scramble(side); });
  std::vector<Array<double>> held;
  std::vector<const double*> basis;
  for (const int side : order) {
    const std::vector<Complex> given = system.incident(side, machine.options.tolerance / system.gain);
    double largest = std::numeric_limits<double>::min();
    for (const Complex value : given) largest = std::max(largest, std::abs(value));
    if (!std::isfinite(largest)) throw std::range_error("the incident field overflows on the surface");
    const Array<double> rest = machine.upload(given, 2);
    machine.algebra->combine(rest.data(), 0, 1 / largest, rest.data(), system.size, 2);
    const double size = machine.algebra->orthogonalise(rest.data(), {}, system.size, 2)[0].real();
    std::vector<Complex>& weights = span.weights[side] =
        machine.algebra->orthogonalise(rest.data(), basis, system.size, 2);
    if (weights.back().real() >
        std::max(0.1 * machine.options.tolerance / (system.gain * system.weakness), 1e-12) * size) {
      machine.algebra->combine(rest.data(), 0, 1.0 / weights.back(), rest.data(), system.size, 2);
      basis.push_back(held.emplace_back(rest).data());
      span.basis.push_back(machine.download(rest.data(), system.size, 2));
    } else {
      weights.pop_back();
    }
    for (Complex& weight : weights) weight *= largest;
  }
  return span;
}

Solved solve_through_span(const Machine& machine, WeakSystem& system) {
  const Span span = span_of(machine, system);
  if (span.basis.empty()) return solve_weak_system(machine, system);
  system.sides = static_cast<int>(span.basis.size());
  system.incident = [&](int side, double /*tolerance*/) { return span.basis[side]; };
  const Solved few = solve_weak_system(machine, system);
  const Convergence worst{std::ranges::max(few.progress, {}, &Convergence::iterations).iterations,
                          std::ranges::max(few.progress, {}, &Convergence::residual).residual};
  Solved all{
      {span.weights.size(), std::vector<Complex>(system.size)}, {span.weights.size(), worst}, few.stats};
  machine.for_each(span.weights.size(), 1, [&](int side) {
    for (std::size_t index = 0; index < span.weights[side].size(); ++index) {
      for (int place = 0; place < system.size; ++place)
        all.unknowns[side][place] += span.weights[side][index] * few.unknowns[index][place];
    }
  });
  return all;
}

}  // namespace

Solved solve_for_currents(const Machine& machine, const Problem& problem,
                          const std::shared_ptr<const Surface>& surface, const Incidents& incidents) {
  const Space currents = rwg_space(*surface);
  Form form = Form(surface, problem.kernel).between(currents, currents);
  form.integrals.electric[0] = surface->wavenumber.imag();
  form.integrals.electric[1] = -surface->wavenumber.real();
  form.integrals.rotated = true;
  for (int triangle = 0; triangle < surface->size(); ++triangle) {
    const bool combined = problem.combined[problem.mesh.piece_of()[triangle]];
    form.magnetic.push_back(combined ? problem.sign * magnetic_weight : 0);
    form.integrals.magnetic = form.integrals.magnetic || combined;
  }

  WeakSystem system(currents.size);
  system.forms = {form};
  add_mass(*surface,
           currents.weighted([&](const Share& share) { return std::fabs(form.magnetic[share.element]) / 2; }),
           currents, system.local);
  const std::vector<int> unknowns = first_indices(currents.size);
  for (const int unknown : unknowns) system.expand.add(unknown, unknown, 1);
  system.combine = system.expand;
  system.rough_inverse = [&] { return RoughInverse{block_inverse(machine, system, unknowns, {8, 192})}; };
  system.sides = static_cast<int>(incidents.size());
  system.complex = true;
  // The part of the current that carries charge falls with the frequency, and its field does not.
  system.gain = std::max(1.0, 0.1 / (std::abs(problem.wavenumber) * single_layer_norm(problem.mesh, 0)));
  system.first_kind = std::ranges::count(problem.combined, false) > 0;
  // The electric equation feels a loop of current this much less than a charge, and the magnetic one makes up
  // a part.
  const double loops = std::min(std::norm(problem.wavenumber * problem.mesh.report().median_edge), 1.0);
  if (system.first_kind) system.weakness = std::max(1.0, 0.05 / loops / system.gain);
  system.incident = [&](int side, double tolerance) {
    const auto field = [&](int triangle, const Point& point) {
      const Sample electric =
          incident_at(problem, incidents[side], surface->global(point), Quantity::potential);
      const Sample magnetic =
          incident_at(problem, incidents[side], surface->global(point), Quantity::magnetic);
      const Sample current = crossed(surface->panels[triangle].normal,
                                     {magnetic[0], magnetic[1], magnetic[2]}, form.magnetic[triangle]);
      return std::array{electric[0] + current[0], electric[1] + current[1], electric[2] + current[2]};
    };
    std::vector<Complex> residuals(currents.size);
    if (const std::optional<Incident>& incident = incidents[side])
      add_tested(machine, *surface, currents, singularity_of(*incident, *surface), tolerance * loops, field,
                 residuals);
    return residuals;
  };
  return system.sides > 8 ? solve_through_span(machine, system) : solve_weak_system(machine, system);
}

void set_currents(Solution::State& state, std::vector<Complex> coefficients) {
  const Problem& problem = *state.problem;
  const Surface& surface = *state.surface;
  const Space currents = rwg_space(surface);
  state.value.resize(std::size_t{3} * surface.size());
  state.flux.resize(state.value.size());
  for (const Share& share : currents.shares) {
    if (!state.driven[problem.region_of(share.element)]) continue;
    const Panel& panel = surface.panels[share.element];
    const Complex amount = coefficients[share.function] * share.factor;
    const Complex charge = 2.0 * amount / (Complex(0, 1) * surface.wavenumber);
    const double outward = problem.is_closed_at(share.element) ? problem.sign : 1;
    for (int axis = 0; axis < 3; ++axis) {
      state.flux[3 * share.element + axis] +=
          amount * (panel.centroid[axis] - panel.corners[share.local][axis]);
      state.value[3 * share.element + axis] += charge * (outward * panel.normal[axis]);
    }
  }
  state.coefficients = std::move(coefficients);
}

}  // namespace farfield::bem
