#include "fmm/bem/galerkin/inner_pressure.hpp"

#include "fmm/arguments.hpp"
#include "fmm/bem/background.hpp"
#include "fmm/bem/forms/field_form.hpp"
#include "kernels/arithmetic.hpp"

namespace farfield::bem {
namespace {

/// How far a ray from a triangle's centroid goes before it meets another.
double free_way(const Surface& surface, int from, const Point& direction) {
  const Point& start = surface.panels[from].centroid;
  double way = 4;
  surface.tree.search(
      [&](const Cluster& cluster) {
        const Point apart = cluster.centre - start;
        return length(apart - std::clamp(dot(apart, direction), 0.0, way) * direction) <=
               cluster.radius + cluster.widest;
      },
      [&](int triangle) {
        const Panel& panel = surface.panels[triangle];
        const double along = dot(panel.centroid - start, panel.normal) / dot(direction, panel.normal);
        bool hits = triangle != from && along > 0 && along < way;
        for (int corner = 0; corner < 3 && hits; ++corner) {
          const Point side = panel.corners[(corner + 1) % 3] - panel.corners[corner];
          hits = dot(cross(side, start + along * direction - panel.corners[corner]), panel.normal) >=
                 -1e-9 * panel.area;
        }
        if (hits) way = along;
      });
  return way;
}

/// The middle of a chord along a normal: of a few, the one that is farthest from every triangle.
Point deep_point(const Traces& traces, const std::vector<int>& triangles) {
  const Surface& surface = traces.surface;
  const auto count = static_cast<int>(triangles.size());
  Point best{};
  double deepest = -1;
  for (int sample = 0; sample < std::min(count, 16); ++sample) {
    const int triangle = triangles[host::sample_index(count, sample, std::min(count, 16))];
    const Point inward = -traces.problem.sign * surface.panels[triangle].normal;
    double depth = free_way(surface, triangle, inward) / 2;
    const Point point = surface.panels[triangle].centroid + depth * inward;
    surface.tree.search(
        [&](const Cluster& cluster) { return length(cluster.centre - point) - cluster.radius < depth; },
        [&](int other) { depth = std::min(depth, length(surface.panels[other].centroid - point)); });
    if (depth <= deepest) continue;
    deepest = depth;
    best = point;
  }
  return surface.global(best);
}

}  // namespace

InnerPressure::InnerPressure(const Traces& traces, const std::vector<int>& unknowns, WeakSystem& system)
    : traces_(&traces), is_unknown_(traces.size()), first_residual_(system.residuals) {
  const Problem& problem = traces.problem;
  if (traces.components == 1 || softness_of(problem.kernel) > 0.1) return;
  for (const int unknown : unknowns) is_unknown_[unknown] = true;
  const std::vector<std::vector<int>> pieces = problem.triangles_by_piece();
  for (int piece = 0; piece < std::ssize(pieces); ++piece) {
    if (!problem.is_body(piece)) continue;
    points_.push_back(deep_point(traces, pieces[piece]));
    ++system.residuals;
    push_outward(pieces[piece], 0.3 * single_layer_norm(problem.mesh.pieces()[piece]) / traces.surface.unit,
                 system);
  }
  for (const Form& layer : traces.layers()) {
    if (points_.empty()) break;
    // A third of the stress's trace.
    Form form = field_form(layer, points_, Quantity::stress);
    form.test =
        form.test.weighted([](const Share& share) { return share.function % 9 % 4 == 0 ? -1.0 / 3 : 0; });
    for (Share& share : form.test.shares) share.function = first_residual_ + share.function / 9;
    system.forms.push_back(std::move(form));
  }
  if (softness_of(problem.kernel) == 0) level_pressures(pieces, system);
}

void InnerPressure::push_outward(const std::vector<int>& triangles, double factor, WeakSystem& system) const {
  for (const int triangle : triangles) {
    const Panel& panel = traces_->surface.panels[triangle];
    for (int place = 0; place < 12; ++place) {
      const int axis = place % 3;
      const int row =
          place < 9 ? traces_->value_at(triangle, place / 3, axis) : traces_->flux_at(triangle, axis);
      if (is_unknown_[row])
        system.combine.add(row, system.residuals - 1,
                           factor * panel.normal[axis] * panel.area / (place < 9 ? 3 : 1));
    }
  }
}

void InnerPressure::level_pressures(const std::vector<std::vector<int>>& pieces, WeakSystem& system) const {
  const Problem& problem = traces_->problem;
  struct Flow {
    bool fixed = true;
    Complex net = 0;
    double gross = 0;
  };
  std::vector<Flow> flows(problem.regions.size());
  for (int flux = 0; flux < 3 * traces_->surface.size(); ++flux) {
    const Panel& panel = traces_->surface.panels[flux / 3];
    Flow& flow = flows[problem.region_of(flux / 3)];
    flow.fixed = flow.fixed &&
                 (problem.boundary.triangles[flux].fixes_value() || std::fabs(panel.normal[flux % 3]) < 1e-9);
    // This mean is exact for a parabola.
    const Complex* rises = &problem.boundary.corner_rises[std::size_t{3} * flux];
    const Complex speed =
        problem.boundary.triangles[flux].known_value + (rises[0] + rises[1] + rises[2]) / 12.0;
    if (!problem.is_closed_at(flux / 3)) continue;
    flow.net += speed * panel.area * panel.normal[flux % 3];
    flow.gross += std::abs(speed) * panel.area;
  }
  for (int wall = 0; wall < std::ssize(pieces); ++wall) {
    const Flow& flow = flows[wall];
    if (problem.regions[wall].triangles == 0 || !flow.fixed) continue;
    if (std::abs(flow.net) > 0.02 * flow.gross)
      refuse(
          "the conditions push a net flow into or out of the closed region at triangle {}, which is "
          "incompressible: {:.2g}% of all; "
          "balance them, or give an outlet a Pressure or Neumann condition",
          pieces[wall][0], 100 * std::abs(flow.net) / flow.gross);
    const double area = problem.mesh.pieces()[wall].area / (traces_->surface.unit * traces_->surface.unit);
    for (const int triangle : pieces[wall]) {
      const Panel& panel = traces_->surface.panels[triangle];
      for (int axis = 0; axis < 3; ++axis)
        system.local.add(system.residuals, traces_->flux_at(triangle, axis),
                         panel.normal[axis] * panel.area / area);
    }
    ++system.residuals;
    push_outward(pieces[wall], 0.3 * problem.sign, system);
  }
}

void InnerPressure::add_incident(const Incident& incident, std::vector<Complex>& residuals) const {
  const Problem& problem = traces_->problem;
  for (std::size_t body = 0; body < points_.size(); ++body) {
    const Sample stress = incident_at(problem, incident, points_[body], Quantity::stress);
    residuals[first_residual_ + body] += (stress[0] + stress[4] + stress[8]) /
                                         (3 * unit_of(traces_->surface, problem.kernel, Quantity::stress));
  }
}

}  // namespace farfield::bem
