#include "fmm/bem/problem.hpp"

#include <numbers>

#include "fmm/arguments.hpp"
#include "fmm/bem/background.hpp"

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

/// The closed pieces, but for one with a handle while nothing can resonate. The magnetic equation cannot see
/// a steady current round a handle, and its errors would decide that.
std::vector<bool> combined_pieces(const Mesh& mesh, bool resonates) {
  std::vector<std::pair<int, int>> corners;
  for (std::size_t triangle = 0; triangle < mesh.size(); ++triangle) {
    for (const int vertex : mesh.triangles()[triangle])
      corners.emplace_back(mesh.piece_of()[triangle], vertex);
  }
  std::ranges::sort(corners);
  corners.erase(std::ranges::unique(corners).begin(), corners.end());
  std::vector<std::size_t> vertices(mesh.pieces().size());
  for (const auto& [piece, vertex] : corners) ++vertices[piece];
  std::vector<bool> combined;
  for (const Piece& piece : mesh.pieces())
    combined.push_back(piece.closed && (resonates || vertices[combined.size()] == 2 + piece.triangles / 2));
  return combined;
}

/// At low frequencies, rounding the field of the charge loses that of the current, or the reverse.
void check_frequency(const Mesh& mesh, double k, bool combined, const Options& options) {
  const double least =
      std::max(1e-9 / options.tolerance / single_layer_norm(mesh, 0),
               combined ? 0 : std::sqrt(1e-12 / options.tolerance) / mesh.report().median_edge);
  if (k < least)
    refuse(
        "the frequency is too low for Maxwell's equations on this mesh: k is {:.3g}, and this tolerance "
        "needs {:.3g} or more. Check the units, or solve the static problem with Laplace",
        k, least);
}

}  // namespace

Problem::Problem(const Kernel& its_kernel, const Mesh& its_mesh, const Conditions& conditions, Side side,
                 std::span<const Incident> incidents, const Options& options)
    : kernel(its_kernel),
      mesh(its_mesh),
      wavenumber(wavenumber_of(kernel)),
      sign(side == Side::exterior ? 1 : -1),
      components(is_elastic(kernel) ? 3 : 1),
      galerkin(options.scheme == "galerkin" || components_of(kernel) > 1),
      body_force(options.body_force),
      boundary(boundary_of(mesh, conditions, single_layer_norm(mesh, wavenumber) / modulus_of(kernel),
                           components, galerkin)),
      regions(mesh.pieces().size() + 1),
      resonance_(find_resonance()) {
  check_scheme(options);
  check_resolution(mesh, wavenumber);
  if (is_maxwell()) {
    combined = options.burton_miller ? combined_pieces(mesh, coupling() > 0)
                                     : std::vector<bool>(mesh.pieces().size());
    if (options.tolerance >= 1e-8)
      check_frequency(mesh, std::abs(wavenumber), std::ranges::count(combined, false) == 0, options);
  }
  for (const Incident& incident : incidents) check_incident(*this, incident);
  if (body_force != Point{}) take_out_weight();
  for (int place = 0; place < std::ssize(boundary.triangles); ++place) {
    const Freedom& freedom = boundary.triangles[place];
    const int triangle = place / components;
    Region& region = regions[region_of(triangle)];
    region.triangles += place % components == 0 ? 1 : 0;
    region.only_fluxes = region.only_fluxes && freedom.fixes_flux();
    region.has_data =
        region.has_data || freedom.known_value != 0.0 || freedom.known_flux != 0.0 || body_force != Point{};
    for (int corner = 0; corner < 3 && galerkin; ++corner)
      region.has_data = region.has_data || boundary.corner_rises[3 * place + corner] != 0.0;
    if (is_closed_at(triangle)) continue;
    if (!freedom.fixes_value()) mesh.require_closed("a Neumann or Robin condition");
    // A sheet must lie in the domain.
    const int around = mesh.pieces()[mesh.piece_of()[triangle]].enclosing;
    if ((around >= 0 && !mesh.pieces()[around].cavity) != (sign < 0))
      mesh.require_closed(sign < 0 ? "an interior problem" : "a piece inside a body");
  }
  if (wavenumber == 0.0 && components == 1) take_out_levels();
}

void Problem::check_scheme(const Options& options) const {
  if (options.scheme == "collocation" && galerkin)
    refuse(R"(a solve with Stokes, Kelvin or Maxwell needs the scheme "galerkin")");
  check_points("body_force", {&body_force, 1});
  if (body_force != Point{} && (components == 1 || sign > 0))
    refuse(R"(a body force needs the kernel Stokes or Kelvin, and the side "interior")");
  const auto conducts = [](const Freedom& freedom) {
    return freedom.fixes_value() && freedom.known_value == 0.0;
  };
  if (is_maxwell() && !std::ranges::all_of(boundary.triangles, conducts))
    refuse("the kernel Maxwell takes only the condition Conductor");
}

void Problem::take_out_weight() {
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle) {
    const Sample moved = weight_at(*this, mesh.centroids()[triangle], Quantity::potential);
    const Sample traction = times_normal(weight_at(*this, mesh.centroids()[triangle], Quantity::stress),
                                         mesh.normals()[triangle]);
    for (int corner = 0; corner < 3; ++corner) {
      const Sample there =
          weight_at(*this, mesh.vertices()[mesh.triangles()[triangle][corner]], Quantity::potential);
      for (int axis = 0; axis < 3; ++axis)
        boundary.corner_rises[3 * (3 * triangle + axis) + corner] -= there[axis] - moved[axis];
    }
    for (int axis = 0; axis < 3; ++axis) {
      boundary.triangles[3 * triangle + axis].known_value -= moved[axis];
      boundary.triangles[3 * triangle + axis].known_flux -= traction[axis];
    }
  }
}

// The textbook's `1 / k` lets the hypersingular layer, which is the least accurate, outweigh the rest. A
// small part of an edge is enough, but for a body with many resonances to keep apart.
double Problem::coupling_length(const Surface& surface, int triangle) const {
  const double edge = std::sqrt(4 / std::numbers::sqrt3 * surface.panels[triangle].area);
  const double length = std::min(1 / std::abs(surface.wavenumber), std::max(0.25, resonance() / 4) * edge);
  return std::copysign(coupling() * length, wavenumber.real());
}

int Problem::region_of(int triangle) const {
  const int piece = mesh.piece_of()[triangle];
  const Piece& own = mesh.pieces()[piece];
  return own.closed && own.cavity == (sign > 0) ? piece : own.enclosing >= 0 ? own.enclosing : unbounded();
}

double Problem::find_resonance() const {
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

std::vector<std::vector<int>> Problem::triangles_by_piece() const {
  std::vector<std::vector<int>> pieces(mesh.pieces().size());
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle)
    pieces[mesh.piece_of()[triangle]].push_back(triangle);
  return pieces;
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

}  // namespace farfield::bem
