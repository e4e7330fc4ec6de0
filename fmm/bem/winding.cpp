#include "fmm/bem/winding.hpp"

#include <fmt/ranges.h>

#include "fmm/arguments.hpp"

namespace farfield::bem {
namespace {

/// `density(triangle)` is asked of the closed pieces.
template <class Density>
std::vector<Complex> winding_at(const Machine& machine, const Surface& surface, const Density& density,
                                std::vector<Row> rows, const Allowance& allowance) {
  auto still = std::make_shared<Surface>(surface);
  still->wavenumber = 0;
  Layers layers{still, std::move(rows), {}};
  for (const int piece : surface.mesh.piece_of())
    layers.columns.push_back(
        {0, surface.mesh.pieces()[piece].closed ? density(static_cast<int>(layers.columns.size())) : 0.0});
  return LayerMatrix(machine, std::move(layers), allowance, {.products = 1})
      .apply(std::vector<Complex>(surface.size(), 1));
}

bool may_meet(const std::vector<Piece>& pieces, double margin) {
  for (std::size_t first = 0; first < pieces.size(); ++first) {
    const meshing::Bounds bounds = meshing::Bounds{pieces[first].lower, pieces[first].upper}.widened(margin);
    for (std::size_t second = 0; second < first; ++second) {
      if (first > 3000 || bounds.meets({pieces[second].lower, pieces[second].upper})) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Whereabouts> locate(const Machine& machine, const Problem& problem, const Surface& surface,
                                std::span<const Point> points) {
  const MeshReport& report = problem.mesh.report();
  const meshing::Bounds bounds =
      meshing::Bounds{report.lower, report.upper}.widened(surface.resolution * surface.unit);
  const double outside = problem.sign > 0 ? 1 : 0;
  std::vector<Whereabouts> found(points.size(), {outside, problem.unbounded()});
  std::vector<int> asked = first_indices(points.size());
  const auto ask = [&](const auto& density, double tolerance, const auto& take) {
    if (asked.empty()) return;
    std::vector<Point> some;
    some.reserve(asked.size());
    for (const int index : asked) some.push_back(points[index]);
    const std::vector<Complex> winding =
        winding_at(machine, surface, density, surface.point_rows(some, Quantity::potential),
                   Allowance::at_points(tolerance));
    for (std::size_t place = 0; place < asked.size(); ++place)
      take(found[asked[place]], problem.sign * winding[place].real());
  };
  const auto one = [](int /*triangle*/) { return 1.0; };
  const auto take_share = [&](Whereabouts& point, double winding) {
    point.share = outside + winding < 3e-3 ? 0 : outside + winding > 1 - 3e-3 ? 1 : outside + winding;
  };
  std::erase_if(asked, [&](int index) { return !bounds.holds(points[index]); });
  ask(one, 5e-4, take_share);
  std::erase_if(asked, [&](int index) { return found[index].share == 0; });
  const std::vector<int> within = asked;
  std::erase_if(asked, [&](int index) { return found[index].share == 1; });
  ask(one, std::min(machine.options.tolerance / 20, 1e-5), take_share);

  asked = within;
  const int last = problem.unbounded();
  if (problem.regions[problem.region_of(0)].triangles == problem.mesh.size()) {
    for (const int index : asked) found[index].region = problem.region_of(0);
    return found;
  }
  // Each region is told by its own density, which is 0 for the unbounded one.
  ask([&](int triangle) { return 1.0 * (last - problem.region_of(triangle)); }, 2e-3 / last,
      [&](Whereabouts& point, double winding) {
        if (point.share > 0)
          point.region = last - std::clamp(static_cast<int>(std::lround(winding / point.share)), 0, last);
      });
  return found;
}

void check_apart(const Machine& machine, const Surface& surface) {
  const Mesh& mesh = surface.mesh;
  const std::vector<Piece>& pieces = mesh.pieces();
  if (std::ranges::none_of(pieces, &Piece::closed) || !may_meet(pieces, surface.resolution * surface.unit))
    return;
  const std::vector<Complex> winding = winding_at(
      machine, surface, [](int /*triangle*/) { return 1.0; }, surface.centroid_rows(1, 0),
      Allowance::of(3e-2));
  for (int triangle = 0; triangle < surface.size(); ++triangle) {
    const Piece& piece = pieces[mesh.piece_of()[triangle]];
    const double right = piece.closed                                              ? -0.5
                         : piece.enclosing >= 0 && !pieces[piece.enclosing].cavity ? -1
                                                                                   : 0;
    if (std::fabs(winding[triangle].real() - right) < 0.25) continue;
    refuse(
        "the mesh's pieces cross or lie on each other at ({:.6g}), triangle {}; unite the bodies, or part "
        "them",
        fmt::join(mesh.centroids()[triangle], ", "), triangle);
  }
}

}  // namespace farfield::bem
