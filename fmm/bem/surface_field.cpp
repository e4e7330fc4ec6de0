#include "fmm/bem/surface_field.hpp"

#include <ranges>

namespace farfield::bem {
namespace {

/// For each vertex, the triangles around it.
std::vector<std::vector<int>> vertex_fans(const Mesh& mesh) {
  std::vector<std::vector<int>> fans(mesh.vertices().size());
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle) {
    for (const int vertex : mesh.triangles()[triangle]) fans[vertex].push_back(triangle);
  }
  return fans;
}

/// Of a corner's barycentric coordinate.
Point hat_gradient(const Panel& panel, int corner) {
  return 1 / (2 * panel.area) *
         cross(panel.normal, panel.corners[(corner + 2) % 3] - panel.corners[(corner + 1) % 3]);
}

/// Completes the derivatives along the surface with what the traction says of those across it, by Hooke's
/// law.
Sample solid_sample(const Problem& problem, Sample gradient, const Complex* traction, const Point& n,
                    Quantity quantity) {
  const double modulus = modulus_of(problem.kernel);
  const double softness = softness_of(problem.kernel);
  const Complex spreading = gradient[0] + gradient[4] + gradient[8];
  const Complex pushed = (traction[0] * n[0] + traction[1] * n[1] + traction[2] * n[2]) / modulus;
  const Complex tension =
      (1 - softness) / (1 + softness) * (pushed + 2.0 * spreading);  // `lambda div u`, over `mu`.
  Complex across[3];
  for (int row = 0; row < 3; ++row) {
    const Complex tilt = gradient[row] * n[0] + gradient[3 + row] * n[1] + gradient[6 + row] * n[2];
    across[row] = traction[row] / modulus - tilt - 0.5 * (pushed + tension) * n[row];
  }
  for (int place = 0; place < 9; ++place) gradient[place] += across[place / 3] * n[place % 3];
  if (quantity == Quantity::gradient) return gradient;
  Sample stress;
  for (int place = 0; place < 9; ++place)
    stress[place] =
        modulus * (gradient[place] + gradient[place % 3 * 3 + place / 3] + (place % 4 == 0 ? tension : 0));
  return stress;
}

}  // namespace

Sample sample_on(const Solution::State& state, int triangle, const Point& point, Quantity quantity) {
  const Problem& problem = *state.problem;
  const Panel& panel = state.surface->panels[triangle];
  const int components = components_of(problem.kernel);
  const Complex* value = &state.value[std::size_t{1} * components * triangle];
  const Complex* flux = &state.flux[std::size_t{1} * components * triangle];
  if (problem.is_maxwell()) {
    if (quantity == Quantity::potential) return {value[0], value[1], value[2]};
    // The current spreads from the centroid as fast as the charge gathers.
    const double outward = problem.is_closed_at(triangle) ? problem.sign : 1;
    const Complex spreading = Complex(0, 0.5 * outward) * state.surface->wavenumber *
                              times_normal({value[0], value[1], value[2]}, panel.normal)[0];
    const Point apart = point - panel.centroid;
    return crossed(
        panel.normal,
        {flux[0] + spreading * apart[0], flux[1] + spreading * apart[1], flux[2] + spreading * apart[2]},
        -outward);
  }
  Sample gradient{};
  for (int corner = 0; corner < 3; ++corner) {
    const Point slope = 1 / state.surface->unit * hat_gradient(panel, corner);
    const Complex* own =
        &state.vertex_value[std::size_t{1} * components * problem.mesh.triangles()[triangle][corner]];
    for (int place = 0; place < 3 * components; ++place)
      gradient[place] += (own[place / 3] - value[place / 3]) * slope[place % 3];
  }
  if (quantity == Quantity::potential) {
    Sample field = times_normal(gradient, state.surface->unit * (point - panel.centroid));
    for (int component = 0; component < components; ++component) field[component] += value[component];
    return field;
  }
  if (components == 3 && !problem.is_closed_at(triangle)) {
    gradient.fill({NAN, NAN});  // A sheet's faces differ, and only the sum of their tractions is known.
    return gradient;
  }
  if (components == 3) return solid_sample(problem, gradient, flux, panel.normal, quantity);
  for (int axis = 0; axis < 3; ++axis) gradient[axis] += *flux * panel.normal[axis];
  return gradient;
}

std::vector<Complex> fitted_gradients(const Machine& machine, const Solution::State& state) {
  const Surface& surface = *state.surface;
  const std::vector<std::vector<int>> fans = vertex_fans(surface.mesh);
  std::vector<Complex> gradient(3 * state.value.size());
  machine.for_each(state.value.size(), 1024, [&](int triangle) {
    // A least-squares plane through the neighbours' values, but not across sharp edges.
    const Panel& panel = surface.panels[triangle];
    const Point first = meshing::unit(panel.corners[1] - panel.corners[0]);
    const Point second = cross(panel.normal, first);
    const Complex slope = state.flux[triangle] * surface.unit;
    double gram[3] = {1e-9, 0, 1e-9};
    Complex sums[2] = {};
    for (const int vertex : surface.mesh.triangles()[triangle]) {
      for (const int other : fans[vertex] | std::views::take(64)) {
        const Point apart = surface.panels[other].centroid - panel.centroid;
        if (other == triangle || dot(surface.panels[other].normal, panel.normal) < 0.5) continue;
        const Point way =
            (1 / length(apart)) * Point{dot(apart, first), dot(apart, second), dot(apart, panel.normal)};
        const Complex rise = (state.value[other] - state.value[triangle]) / length(apart) - slope * way[2];
        for (int entry = 0; entry < 3; ++entry) gram[entry] += way[entry / 2] * way[(entry + 1) / 2];
        for (int axis = 0; axis < 2; ++axis) sums[axis] += rise * way[axis];
      }
    }
    const double determinant = gram[0] * gram[2] - gram[1] * gram[1];
    for (int axis = 0; axis < 3; ++axis) {
      const Complex along = (gram[2] * sums[0] - gram[1] * sums[1]) * first[axis] +
                            (gram[0] * sums[1] - gram[1] * sums[0]) * second[axis];
      gradient[std::size_t{3} * triangle + axis] =
          (along / determinant + slope * panel.normal[axis]) / surface.unit;
    }
  });
  return gradient;
}

int triangle_under(const Surface& surface, const Point& point) {
  int nearest = 0;
  double least = HUGE_VAL;
  surface.tree.search(
      [&](const Cluster& cluster) {
        return length(cluster.centre - point) - cluster.radius - cluster.widest < least;
      },
      [&](int triangle) {
        const Panel& panel = surface.panels[triangle];
        double distance = std::max(std::fabs(dot(point - panel.centroid, panel.normal)),
                                   length(point - panel.centroid) - panel.radius);
        for (int corner = 0; corner < 3; ++corner)
          distance = std::max(distance, dot(panel.corners[(corner + 1) % 3] - point,
                                            meshing::unit(hat_gradient(panel, corner))));
        if (distance >= least) return;
        least = distance;
        nearest = triangle;
      });
  return nearest;
}

}  // namespace farfield::bem
