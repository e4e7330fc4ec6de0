#include "fmm/bem/problem.hpp"

#include <fmt/ranges.h>

#include <numbers>

#include "fmm/arguments.hpp"

namespace farfield::bem {
namespace {

void check_resolution(const Mesh& mesh, Complex k) {
  const double wavelength = 2 * std::numbers::pi / std::fabs(k.real());
  const MeshReport& report = mesh.report();
  if (report.median_edge <= wavelength / 3) return;
  refuse(
      "the mesh is too coarse for the waves: its median edge of {:.4g} is over a third of the wavelength of "
      "{:.4g}. The body is {:.4g} across; "
      "check the units, or refine the mesh",
      report.median_edge, wavelength, meshing::magnitude(report.upper - report.lower));
}

void check_incident(const Incident& incident, const Kernel& kernel, double sign) {
  if (const auto* source = std::get_if<PointSource>(&incident))
    return check_points("the source's position", {&source->position, 1});
  if (sign < 0) refuse("only a point source can be incident on an interior problem");
  if (const auto* wave = std::get_if<PlaneWave>(&incident)) {
    check_points("the plane wave's direction", {&wave->direction, 1});
    if (meshing::magnitude(wave->direction) == 0) refuse("the plane wave's direction is 0");
    if (!is_complex(kernel)) refuse("a plane wave needs the Helmholtz kernel");
  } else {
    check_points("the uniform field", {&std::get<UniformField>(incident).gradient, 1});
    if (wavenumber_of(kernel) != 0.0) refuse("a uniform field needs the Laplace kernel");
  }
}

/// The double layer of 1 on some closed pieces.
std::vector<Complex> winding_at(const Machine& machine, const Surface& surface,
                                const std::vector<Complex>& density, std::span<const Point> points,
                                double tolerance) {
  auto still = std::make_shared<Surface>(surface);
  still->wavenumber = 0;
  Layers layers{still, surface.point_rows(points, Quantity::potential), {}};
  for (const Complex weight : density) layers.columns.push_back({0, weight});
  return LayerMatrix(machine, std::move(layers), Allowance::at_points(tolerance), {.products = 1})
      .apply(std::vector<Complex>(surface.size(), 1));
}

}  // namespace

Problem::Problem(const Kernel& its_kernel, const Mesh& its_mesh, const Conditions& conditions, Side side,
                 std::span<const Incident> incidents)
    : kernel(its_kernel),
      mesh(its_mesh),
      wavenumber(wavenumber_of(kernel)),
      sign(side == Side::exterior ? 1 : -1),
      boundary(boundary_of(mesh, conditions, single_layer_norm(mesh, wavenumber))),
      floating(mesh.size(), -1) {
  check_resolution(mesh, wavenumber);
  for (const Incident& incident : incidents) check_incident(incident, kernel, sign);
  std::vector<bool> anchored(mesh.pieces().size(), wavenumber != 0.0);
  for (int triangle = 0; triangle < std::ssize(floating); ++triangle) {
    const Freedom& freedom = boundary.triangles[triangle];
    const int region = floating[triangle] = region_of(mesh.piece_of()[triangle]);
    if (region >= 0 && !freedom.fixes_flux()) anchored[region] = true;
    if (is_closed_at(triangle)) continue;
    if (!freedom.fixes_value()) mesh.require_closed("a Neumann or Robin condition");
    // A sheet must lie in the domain.
    const int around = mesh.pieces()[mesh.piece_of()[triangle]].enclosing;
    if ((around >= 0 && !mesh.pieces()[around].cavity) != (sign < 0))
      mesh.require_closed(sign < 0 ? "an interior problem" : "a piece inside a body");
  }
  for (int& region : floating) region = region >= 0 && anchored[region] ? -1 : region;
}

int Problem::region_of(int piece) const {
  const Piece& own = mesh.pieces()[piece];
  return own.closed && own.cavity == (sign > 0) ? piece : own.enclosing;
}

double Problem::resonance() const {
  // Only a bounded region outside the domain resonates, and no sooner than a ball of its volume.
  double volume = 0;
  for (const Piece& piece : mesh.pieces())
    volume = std::max(volume, piece.cavity == (sign < 0) ? piece.volume : 0);
  return std::fabs(wavenumber.real()) * std::cbrt(0.75 * volume / std::numbers::pi) / std::numbers::pi;
}

Column Problem::column_of(const Surface& surface, int triangle, Complex value, Complex flux) const {
  return {-sign * surface.unit * flux, is_closed_at(triangle) ? sign * value : 0};
}

std::vector<double> domain_shares(const Machine& machine, const Problem& problem, const Surface& surface,
                                  std::span<const Point> points) {
  const MeshReport& report = problem.mesh.report();
  const meshing::Bounds bounds =
      meshing::Bounds{report.lower, report.upper}.widened(surface.resolution * surface.unit);
  const double outside = problem.sign > 0 ? 1 : 0;
  std::vector<Complex> density(surface.size());
  for (int triangle = 0; triangle < surface.size(); ++triangle)
    density[triangle] = problem.is_closed_at(triangle) ? problem.sign : 0;
  std::vector<double> shares(points.size(), outside);
  // A rough sum settles all but the points on the surface.
  for (const bool rough : {true, false}) {
    std::vector<Point> doubtful;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < points.size(); ++index) {
      if (rough ? !bounds.holds(points[index]) : shares[index] == 0 || shares[index] == 1) continue;
      doubtful.push_back(points[index]);
      places.push_back(index);
    }
    if (doubtful.empty()) break;
    const std::vector<Complex> winding = winding_at(
        machine, surface, density, doubtful, rough ? 3e-3 : std::min(machine.options.tolerance / 4, 1e-4));
    for (std::size_t index = 0; index < places.size(); ++index) {
      const double share = outside + winding[index].real();
      shares[places[index]] = share < 0.02 ? 0 : share > 0.98 ? 1 : share;
    }
  }
  return shares;
}

void check_balance(const Machine& machine, const Problem& problem, const Surface& surface,
                   const std::optional<Incident>& incident) {
  const auto* source = incident ? std::get_if<PointSource>(&*incident) : nullptr;
  if (source != nullptr && domain_shares(machine, problem, surface, {&source->position, 1})[0] != 1)
    refuse("the point source at ({}) is not in the domain: it lies on the surface or beyond it",
           fmt::join(source->position, ", "));
  std::map<int, std::pair<Complex, double>> flows;
  for (int triangle = 0; triangle < surface.size(); ++triangle) {
    if (problem.floating[triangle] < 0) continue;
    const Complex flow = problem.boundary.triangles[triangle].known_flux * problem.mesh.areas()[triangle];
    flows[problem.floating[triangle]].first -= problem.sign * flow;
    flows[problem.floating[triangle]].second += std::abs(flow);
  }
  for (const auto& [region, flow] : flows) {
    double given_off = 0;
    if (source != nullptr) {
      std::vector<Complex> density(surface.size());
      for (int triangle = 0; triangle < surface.size(); ++triangle)
        density[triangle] = problem.floating[triangle] == region ? problem.sign : 0;
      given_off = std::round(winding_at(machine, surface, density, {&source->position, 1}, 1e-2)[0].real());
    }
    // Smooth data that balance, taken at the centroids, miss by about the square of the mesh's fineness.
    const double slack =
        std::clamp(30.0 / static_cast<double>(problem.mesh.pieces()[region].triangles), 0.01, 0.1);
    if (std::abs(flow.first + given_off) <= slack * flow.second) continue;
    refuse(
        "with only Neumann conditions around a bounded region, its outward flux must add up to {}, but it is "
        "{:.4g} in size, out of {:.4g} in all; "
        "give some of the surface a Dirichlet or Robin condition",
        0 - given_off, std::abs(flow.first), flow.second);
  }
}

FieldAtPoint incident_at(const std::optional<Incident>& incident, Complex wavenumber, const Point& point) {
  const Complex ik = Complex(0, 1) * wavenumber;
  const auto field = [](Complex value, Complex slope, const Point& along) {
    return FieldAtPoint{value, {slope * along[0], slope * along[1], slope * along[2]}};
  };
  if (!incident) return {};
  if (const auto* uniform = std::get_if<UniformField>(&*incident))
    return field(dot(uniform->gradient, point), 1, uniform->gradient);
  if (const auto* wave = std::get_if<PlaneWave>(&*incident)) {
    const Point direction = direction_of(wave->direction);
    const Complex value = std::exp(ik * dot(direction, point));
    return field(value, ik * value, direction);
  }
  const Point apart = point - std::get<PointSource>(*incident).position;
  const double r = length(apart);
  if (r == 0) return {};
  const Complex value = std::exp(ik * r) / (4 * std::numbers::pi * r);
  return field(value, (ik - 1 / r) * value, 1 / r * apart);
}

}  // namespace farfield::bem
