// The public solves: what they check, and which scheme does the work.
#include <numbers>

#include "fmm/arguments.hpp"
#include "fmm/bem/background.hpp"
#include "fmm/bem/regions.hpp"
#include "fmm/bem/schemes.hpp"
#include "fmm/bem/system.hpp"
#include "fmm/bem/winding.hpp"

namespace farfield::bem {
namespace {

const char* equation_of(const Problem& problem, const Options& options) {
  if (problem.is_maxwell())
    return std::ranges::count(problem.combined, true) > 0 ? "combined-field" : "electric-field";
  if (options.burton_miller && problem.coupling() > 0)
    return problem.galerkin ? "Burton-Miller, Galerkin" : "Burton-Miller";
  return problem.galerkin ? "direct, Galerkin" : "direct";
}

Outline outline_of(const Problem& problem, std::size_t sides, const Options& options) {
  const std::size_t size = problem.mesh.size();
  const Place place = checked_place(problem.kernel, options, size, size);
  const double unknowns = components_of(problem.kernel) > 1 ? 3 : 1;
  const bool complex = is_complex(problem.kernel) || problem.boundary.complex;
  const double bytes = bytes_for_solve(size, std::min<std::size_t>(sides, 8), complex, options.tolerance) *
                           (problem.galerkin ? 4 * unknowns : 1) +
                       64 * unknowns * static_cast<double>(size) *
                           static_cast<double>(sides - std::min<std::size_t>(sides, 8));
  check_room(place, bytes, "the solve");
  const double k = std::fabs(problem.wavenumber.real());
  return {place.name(), equation_of(problem, options), static_cast<std::size_t>(bytes),
          k > 0 ? 2 * std::numbers::pi / k / problem.mesh.report().median_edge : 0, problem.boundary.counts};
}

/// A problem on its device.
struct Setting {
  Setting(const Problem& problem, std::size_t sides, const Options& options)
      : outline(outline_of(problem, sides, options)),
        machine(checked_place(problem.kernel, options, problem.mesh.size(), problem.mesh.size()), options),
        surface(std::make_shared<const Surface>(machine, problem.kernel, problem.mesh)) {
    check_apart(machine, *surface);
  }

  Outline outline;
  Machine machine;
  std::shared_ptr<const Surface> surface;
};

std::vector<Complex> levels_of(const Problem& problem, const std::optional<Incident>& incident) {
  std::vector<Complex> levels;
  levels.reserve(problem.regions.size());
  for (const Region& region : problem.regions) levels.push_back(region.level);
  if (const auto* uniform =
          incident && problem.components == 1 ? std::get_if<UniformField>(&*incident) : nullptr)
    levels.back() = dot(uniform->gradient, problem.middle());
  return levels;
}

std::vector<Solution> solve_for(const std::shared_ptr<const Problem>& problem, const Incidents& incidents,
                                const Options& options) {
  const Setting setting(*problem, incidents.size(), options);
  if (incidents.empty()) return {};
  std::vector<std::vector<bool>> driven;
  driven.reserve(incidents.size());
  for (const auto& incident : incidents)
    driven.push_back(driven_regions(setting.machine, *problem, *setting.surface, incident));

  const auto find = problem->is_maxwell() ? solve_for_currents
                    : problem->galerkin   ? solve_for_traces
                                          : solve_by_collocation;
  const auto set_field = problem->is_maxwell() ? set_currents
                         : problem->galerkin   ? set_traces
                                               : set_collocated_field;
  Solved solved = find(setting.machine, *problem, setting.surface, incidents);

  Options kept = options;
  kept.stop_requested = {};
  kept.progress = {};
  std::vector<Solution> solutions;
  for (std::size_t side = 0; side < incidents.size(); ++side) {
    const Convergence& progress = solved.progress[side];
    Solution::State state{problem,
                          setting.surface,
                          kept,
                          incidents[side],
                          levels_of(*problem, incidents[side]),
                          driven[side],
                          progress.iterations,
                          progress.residual,
                          solved.stats};
    set_field(state, std::move(solved.unknowns[side]));
    solutions.emplace_back(std::make_shared<Solution::State>(std::move(state)));
  }
  return solutions;
}

}  // namespace

Outline outline_solve(const Kernel& kernel, const Mesh& mesh, const Conditions& conditions, Side side,
                      std::span<const Incident> incidents, const Options& options) {
  return outline_of(Problem(kernel, mesh, conditions, side, incidents, options),
                    std::max<std::size_t>(incidents.size(), 1), options);
}

Solution solve(const Kernel& kernel, const Mesh& mesh, const Conditions& conditions, Side side,
               const std::optional<Incident>& incident, const Options& options) {
  if (incident) return solve_each(kernel, mesh, conditions, side, {&*incident, 1}, options)[0];
  return guarded([&] {
    return solve_for(
        std::make_shared<Problem>(kernel, mesh, conditions, side, std::span<const Incident>{}, options),
        {std::nullopt}, options)[0];
  });
}

std::vector<Solution> solve_each(const Kernel& kernel, const Mesh& mesh, const Conditions& conditions,
                                 Side side, std::span<const Incident> incidents, const Options& options) {
  return guarded([&] {
    return solve_for(std::make_shared<Problem>(kernel, mesh, conditions, side, incidents, options),
                     {incidents.begin(), incidents.end()}, options);
  });
}

std::vector<double> monostatic(const Kernel& kernel, const Mesh& mesh, std::span<const PlaneWave> waves,
                               const Options& options) {
  if (!std::holds_alternative<Maxwell>(kernel)) refuse("a monostatic cross-section needs the kernel Maxwell");
  return guarded([&] {
    const std::vector<Incident> incidents(waves.begin(), waves.end());
    const Problem problem(kernel, mesh, {{"*", Conductor()}}, Side::exterior, incidents, options);
    const Setting setting(problem, waves.size(), options);
    std::vector<double> sections;
    if (waves.empty()) return sections;
    const Solved solved =
        solve_for_currents(setting.machine, problem, setting.surface, {incidents.begin(), incidents.end()});
    const Form layer = Form(setting.surface, kernel).between({}, rwg_space(*setting.surface));
    for (const PlaneWave& wave : waves) {
      const Point back = -1 * wave.direction;
      const std::vector<Complex> field =
          far_field_of(setting.machine, layer, solved.unknowns[sections.size()], {&back, 1});
      const Sample antenna = incident_at(problem, wave, {}, Quantity::potential);
      const Complex received = std::inner_product(field.begin(), field.end(), antenna.begin(), Complex());
      sections.push_back(4 * std::numbers::pi *
                         std::norm(received * setting.surface->wavenumber * setting.surface->unit));
    }
    return sections;
  });
}

}  // namespace farfield::bem
