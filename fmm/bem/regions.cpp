#include "fmm/bem/regions.hpp"

#include <fmt/ranges.h>

#include "fmm/arguments.hpp"
#include "fmm/bem/winding.hpp"

namespace farfield::bem {
namespace {

void check_balance(const Problem& problem, int region_with_source) {
  std::vector<std::pair<Complex, double>> flows(problem.regions.size());
  for (int triangle = 0; triangle < std::ssize(problem.boundary.triangles); ++triangle) {
    const Complex flow = problem.boundary.triangles[triangle].known_flux * problem.mesh.areas()[triangle];
    flows[problem.region_of(triangle)].first -= problem.sign * flow;
    flows[problem.region_of(triangle)].second += std::abs(flow);
  }
  for (int region = 0; region < std::ssize(flows); ++region) {
    const auto [net, gross] = flows[region];
    const int given_off = region == region_with_source ? 1 : 0;
    // Smooth data that balance, taken at the centroids, miss by about the square of the mesh's fineness.
    const double slack =
        std::clamp(12.0 / static_cast<double>(problem.regions[region].triangles), 0.005, 0.05);
    if (!problem.floats(region) || std::abs(net + 1.0 * given_off) <= slack * (gross + given_off)) continue;
    refuse(
        "with only Neumann conditions around a bounded region, its outward flux must add up to {}, but it is "
        "{:.4g} in size, out of {:.4g} in all; "
        "give some of the surface a Dirichlet or Robin condition",
        -given_off, std::abs(net), gross);
  }
}

}  // namespace

std::vector<bool> driven_regions(const Machine& machine, const Problem& problem, const Surface& surface,
                                 const std::optional<Incident>& incident) {
  std::vector<bool> driven;
  driven.reserve(problem.regions.size());
  for (const Region& region : problem.regions) driven.push_back(region.has_data);
  int lit = incident ? problem.unbounded() : -1;
  if (const auto* source = incident ? std::get_if<PointSource>(&*incident) : nullptr) {
    const Whereabouts place = locate(machine, problem, surface, {&source->position, 1})[0];
    if (place.share != 1)
      refuse("the point source at ({}) is not in the domain: it lies on the surface or beyond it",
             fmt::join(source->position, ", "));
    lit = place.region;
  }
  if (problem.components == 1) check_balance(problem, lit);
  if (lit >= 0) driven[lit] = true;
  return driven;
}

std::vector<Complex> means_by_region(const Problem& problem, const std::vector<Complex>& values) {
  std::vector<Complex> means(problem.regions.size());
  std::vector<double> areas(means.size());
  for (int triangle = 0; triangle < std::ssize(values); ++triangle) {
    const int region = problem.region_of(triangle);
    areas[region] += problem.mesh.areas()[triangle];
    means[region] += (values[triangle] - means[region]) * (problem.mesh.areas()[triangle] / areas[region]);
  }
  return means;
}

double level_over_variation(const Problem& problem, const std::vector<Complex>& value,
                            const std::vector<Complex>& flux) {
  const std::vector<Complex> means = means_by_region(problem, value);
  const double length = single_layer_norm(problem.mesh, problem.wavenumber);
  double level = 0;
  double variation = 0;
  for (int triangle = 0; triangle < std::ssize(value); ++triangle) {
    const double share = problem.mesh.areas()[triangle] / problem.mesh.report().area;
    const Complex mean = means[problem.region_of(triangle)];
    level += share * std::abs(mean);
    variation += share * (std::abs(value[triangle] - mean) + length * std::abs(flux[triangle]));
  }
  return level > 0 ? level / variation : 0;
}

}  // namespace farfield::bem
