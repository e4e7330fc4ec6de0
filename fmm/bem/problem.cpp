#include "fmm/bem/problem.hpp"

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

}  // namespace

Problem::Problem(const Kernel& its_kernel, const Mesh& its_mesh, const Conditions& conditions, Side side,
                 std::span<const Incident> incidents)
    : kernel(its_kernel),
      mesh(its_mesh),
      wavenumber(wavenumber_of(kernel)),
      sign(side == Side::exterior ? 1 : -1),
      boundary(boundary_of(mesh, conditions, single_layer_norm(mesh, wavenumber))),
      regions(mesh.pieces().size() + 1) {
  check_resolution(mesh, wavenumber);
  for (const Incident& incident : incidents) check_incident(incident, kernel, sign);
  for (int triangle = 0; triangle < std::ssize(boundary.triangles); ++triangle) {
    const Freedom& freedom = boundary.triangles[triangle];
    Region& region = regions[region_of(triangle)];
    ++region.triangles;
    region.only_fluxes = region.only_fluxes && freedom.fixes_flux();
    region.has_data = region.has_data || freedom.known_value != 0.0 || freedom.known_flux != 0.0;
    if (is_closed_at(triangle)) continue;
    if (!freedom.fixes_value()) mesh.require_closed("a Neumann or Robin condition");
    // A sheet must lie in the domain.
    const int around = mesh.pieces()[mesh.piece_of()[triangle]].enclosing;
    if ((around >= 0 && !mesh.pieces()[around].cavity) != (sign < 0))
      mesh.require_closed(sign < 0 ? "an interior problem" : "a piece inside a body");
  }
  if (wavenumber == 0.0) take_out_levels();
}

int Problem::region_of(int triangle) const {
  const int piece = mesh.piece_of()[triangle];
  const Piece& own = mesh.pieces()[piece];
  return own.closed && own.cavity == (sign > 0) ? piece : own.enclosing >= 0 ? own.enclosing : unbounded();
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

double Problem::thinness() const {
  const MeshReport& report = mesh.report();
  double worst = report.closed ? std::pow(report.area, 1.5) / report.volume : 0;
  for (const Piece& piece : mesh.pieces())
    worst = std::max(worst, piece.closed ? std::pow(piece.area, 1.5) / piece.volume : 0);
  return std::min(worst / 2, 1e7);
}

void Problem::take_out_levels() {
  // Each condition draws the field to its `g / a`, as firmly as it fixes the value.
  const double length = single_layer_norm(mesh, wavenumber);
  std::vector<double> weights(regions.size());
  for (int triangle = 0; triangle < std::ssize(boundary.triangles); ++triangle) {
    const Freedom& freedom = boundary.triangles[triangle];
    const int region = region_of(triangle);
    if (freedom.fixes_flux() || region == unbounded()) continue;
    const double weight = mesh.areas()[triangle] * length * std::abs(freedom.free_flux);
    const Complex drawn_to =
        freedom.frees_value() ? -freedom.known_flux / freedom.free_flux : freedom.known_value;
    weights[region] += weight;
    regions[region].level += (drawn_to - regions[region].level) * (weight / weights[region]);
  }
  for (int triangle = 0; triangle < std::ssize(boundary.triangles); ++triangle) {
    Freedom& freedom = boundary.triangles[triangle];
    const Complex level = regions[region_of(triangle)].level;
    freedom.frees_value() ? freedom.known_flux += level* freedom.free_flux : freedom.known_value -= level;
  }
}

FieldAtPoint incident_at(const std::optional<Incident>& incident, Complex wavenumber, const Point& point,
                         const Point& middle) {
  const Complex ik = Complex(0, 1) * wavenumber;
  const auto field = [](Complex value, Complex slope, const Point& along) {
    return FieldAtPoint{value, {slope * along[0], slope * along[1], slope * along[2]}};
  };
  if (!incident) return {};
  if (const auto* uniform = std::get_if<UniformField>(&*incident))
    return field(dot(uniform->gradient, point - middle), 1, uniform->gradient);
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
