// Capacitance matrices, with dielectrics.
//
// Green's formulas for all the regions, each times its permittivity, add up to
//
//   mean(x) u(x)  =  V sigma + K (jump u),      mean = permittivity at infinity + K jump,
//
// where `sigma` is the free charge, `jump` the permittivity before a triangle's normal less that behind it,
// and `mean` that of its two sides. The unknowns are `sigma` on conductors and `u` on interfaces. No normal
// derivative is taken, so the error falls as the square of the triangles' size, whatever the contrast.
#include "fmm/arguments.hpp"
#include "fmm/bem/conditions.hpp"
#include "fmm/bem/system.hpp"
#include "fmm/bem/winding.hpp"

namespace farfield::bem {
namespace {

/// In F/m, from CODATA 2022.
constexpr double vacuum_permittivity = 8.8541878188e-12;

struct Structure {
  std::vector<std::string> names;  ///< The conductors', and then the interfaces'.
  int conductors = 0;
  Assignment assignment;
  std::vector<Complex> jumps;
  std::vector<double> means;  ///< 0 where no dielectric names the triangle.
};

Assignment connected_parts(const Mesh& mesh, std::vector<std::string>& names) {
  Assignment parts;
  std::map<int, int> index_of;
  for (const int piece : mesh.piece_of()) {
    const auto [part, is_new] =
        index_of.emplace(mesh.pieces()[piece].assembly, static_cast<int>(index_of.size()));
    if (is_new) names.push_back(fmt::format("piece {}", names.size() + 1));
    parts.triangles.resize(names.size());
    parts.triangles[part->second].push_back(static_cast<int>(parts.name_of.size()));
    parts.name_of.push_back(part->second);
  }
  return parts;
}

Structure structure_of(const Mesh& mesh, const std::vector<std::string>& conductors,
                       const Dielectrics& dielectrics) {
  Structure structure{conductors, 0, {}, std::vector<Complex>(mesh.size()), std::vector<double>(mesh.size())};
  std::vector<std::string>& names = structure.names;
  for (const Group& group : mesh.groups()) {
    if (conductors.empty() && !dielectrics.contains(group.name) && !group.triangles.empty())
      names.push_back(group.name);
  }
  if (mesh.groups().empty() && conductors.empty() && dielectrics.empty()) {
    structure.assignment = connected_parts(mesh, names);
    structure.conductors = static_cast<int>(names.size());
    return structure;
  }
  structure.conductors = static_cast<int>(names.size());
  for (const auto& [name, media] : dielectrics) {
    if (std::min(media.inside, media.outside) <= 0 || !std::isfinite(media.inside + media.outside))
      refuse(R"(the permittivities of "{}" are {} and {}; they must be positive and finite)", name,
             media.inside, media.outside);
    if (std::max(media.inside / media.outside, media.outside / media.inside) > 1e7)
      refuse(R"(the permittivities of "{}" are more than 1e7 times apart; make that body a conductor)", name);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  structure.assignment = assign_groups(mesh, names, "conductor or dielectric");
  if (structure.conductors == 0) refuse("every group is a dielectric; list the conductors");
  for (int index = 0; index < std::ssize(names); ++index) {
    const std::vector<int>& triangles = structure.assignment.triangles[index];
    if (index < structure.conductors && triangles.empty())
      refuse(R"(the conductor "{}" has no triangles)", names[index]);
    const auto media = dielectrics.find(names[index]);
    if (media == dielectrics.end()) continue;
    const auto [inside, outside] = media->second;
    for (const int triangle : triangles) {
      structure.jumps[triangle] =
          mesh.pieces()[mesh.piece_of()[triangle]].cavity ? inside - outside : outside - inside;
      structure.means[triangle] = (inside + outside) / 2;
    }
  }
  return structure;
}

/// Gives each conductor that no dielectric names the permittivity of the region around it.
void find_media(const Machine& machine, const std::shared_ptr<const Surface>& surface,
                const Dielectrics& dielectrics, Structure& structure) {
  std::vector<double>& means = structure.means;
  if (dielectrics.empty()) std::ranges::fill(means, 1);
  if (std::ranges::count(means, 0) == 0) return;
  std::vector<double> media;
  for (const auto& [name, both] : dielectrics) media.insert(media.end(), {both.inside, both.outside});
  const auto [least, most] = std::ranges::minmax(media);
  const std::vector<Complex> rises =
      LayerMatrix(machine, {surface, surface->centroid_rows(1, 0), std::vector(means.size(), Column{0, 1})},
                  Allowance::of(std::max(1e-3 * least / most, 1e-10)), {.products = 1})
          .apply(structure.jumps);
  const auto first = std::ranges::find_if(means, [](double mean) { return mean > 0; }) - means.begin();
  const double at_infinity = first < std::ssize(means) ? means[first] - rises[first].real() : 1;
  for (std::size_t triangle = 0; triangle < means.size(); ++triangle) {
    const double found = at_infinity + rises[triangle].real();
    if (means[triangle] == 0)
      means[triangle] = std::ranges::min(media, {}, [&](double medium) { return std::fabs(medium - found); });
    if (std::fabs(means[triangle] - found) <= 0.02 * found) continue;
    refuse(
        R"(the dielectrics give no one permittivity at "{}" (triangle {}): they contradict each other, or do not enclose their regions. )"
        "Where an interface ends on a conductor, give every conductor its inside and outside among the "
        "dielectrics too",
        structure.names[structure.assignment.name_of[triangle]], triangle);
  }
}

Outline outline_of(const Mesh& mesh, const Structure& structure, const Options& options) {
  if (options.scheme == "galerkin") refuse(R"(a capacitance matrix needs the scheme "collocation")");
  const Place place = checked_place(Laplace{}, options, mesh.size(), mesh.size());
  const double bytes = bytes_for_solve(mesh.size(), structure.conductors, false, options.tolerance);
  check_room(place, bytes, "the capacitance matrix");
  Outline outline{
      place.name(),
      structure.conductors < std::ssize(structure.names) ? "single and double layer" : "single layer",
      static_cast<std::size_t>(bytes),
      0,
      {}};
  for (int index = 0; index < structure.conductors; ++index)
    outline.triangles.emplace_back(structure.names[index], structure.assignment.triangles[index].size());
  return outline;
}

/// Each equation is divided by its mean permittivity.
System system_for(const Machine& machine, const std::shared_ptr<const Surface>& surface,
                  const Structure& structure) {
  System system{{surface, surface->centroid_rows(1, 0), {}}, true};
  double least = HUGE_VAL;
  double most = 0;
  for (Row& row : system.layers.rows) {
    const bool conducts = structure.assignment.name_of[row.own] < structure.conductors;
    row.value = 1 / structure.means[row.own];
    system.layers.columns.push_back(conducts ? Column{structure.means[row.own] / surface->single_norm, 0}
                                             : Column{0, structure.jumps[row.own]});
    system.layers.diagonal.emplace_back(conducts ? 0 : -1);
    least = std::min(least, structure.means[row.own] - std::abs(structure.jumps[row.own]) / 2);
    most = std::max(most, std::abs(structure.jumps[row.own]));
  }
  system.gain = std::max(most / least / 2, 1.0);
  system.sides = structure.conductors;
  system.right_side = [&, rows = system.layers.rows, known = std::shared_ptr<LayerMatrix>()](
                          int conductor, const Allowance& allowance) mutable {
    std::vector<Complex> side(rows.size());
    if (conductor == 0) known.reset();
    for (const int triangle : structure.assignment.triangles[conductor])
      side[triangle] = -structure.jumps[triangle];
    if (std::ranges::any_of(side, [](Complex jump) { return jump != 0.0; })) {
      if (!known)
        known = std::make_shared<LayerMatrix>(machine,
                                              Layers{surface, rows, std::vector(rows.size(), Column{0, 1})},
                                              allowance, Use{structure.conductors});
      side = known->apply(side);
    }
    for (const int triangle : structure.assignment.triangles[conductor]) side[triangle] += 1;
    return side;
  };
  return system;
}

}  // namespace

Outline outline_capacitance(const Mesh& mesh, const std::vector<std::string>& conductors,
                            const Dielectrics& dielectrics, const Options& options) {
  return outline_of(mesh, structure_of(mesh, conductors, dielectrics), options);
}

Capacitance capacitance(const Mesh& mesh, const std::vector<std::string>& conductors,
                        const Dielectrics& dielectrics, const Options& options) {
  return guarded([&] {
    Structure structure = structure_of(mesh, conductors, dielectrics);
    outline_of(mesh, structure, options);
    const Machine machine(checked_place(Laplace{}, options, mesh.size(), mesh.size()), options);
    const auto surface = std::make_shared<const Surface>(machine, Laplace{}, mesh);
    if (structure.names.size() > 1) check_apart(machine, *surface);
    find_media(machine, surface, dielectrics, structure);
    const Solved solved = solve_system(machine, system_for(machine, surface, structure));

    const std::size_t count = structure.conductors;
    Capacitance result{{structure.names.begin(), structure.names.begin() + structure.conductors},
                       std::vector<double>(count * count),
                       {},
                       {},
                       0,
                       0,
                       solved.stats};
    for (std::size_t driven = 0; driven < count; ++driven) {
      for (std::size_t triangle = 0; triangle < mesh.size(); ++triangle) {
        const std::size_t own = structure.assignment.name_of[triangle];
        const double unknown = solved.unknowns[driven][triangle].real();
        const double density = vacuum_permittivity * unknown * structure.means[triangle] /
                               (surface->single_norm * surface->unit);
        result.charge_density.push_back(own < count ? density : 0);
        result.potential.push_back(own >= count ? unknown : own == driven ? 1 : 0);
        if (own < count) result.matrix[own * count + driven] += density * mesh.areas()[triangle];
      }
      result.iterations = std::max(result.iterations, solved.progress[driven].iterations);
      result.residual = std::max(result.residual, solved.progress[driven].residual);
    }
    return result;
  });
}

}  // namespace farfield::bem
