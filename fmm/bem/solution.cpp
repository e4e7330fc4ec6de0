// What follows from the values and fluxes on the surface: the field in the domain, and far away.
#include <ranges>

#include "fmm/arguments.hpp"
#include "fmm/bem/winding.hpp"

namespace farfield::bem {
namespace {

Layers radiating(const Solution::State& state) {
  Layers layers{state.surface, {}, {}};
  layers.columns.reserve(state.value.size());
  for (int triangle = 0; triangle < state.surface->size(); ++triangle)
    layers.columns.push_back(state.problem->column_of(
        *state.surface, triangle, state.value[triangle] - state.levels[state.problem->region_of(triangle)],
        state.flux[triangle]));
  return layers;
}

Machine machine_for(const Solution::State& state, std::size_t rows,
                    const std::function<bool()>& stop_requested) {
  Options options = state.options;
  options.stop_requested = stop_requested;
  options.quadrature = 0;
  return {checked_place(state.problem->kernel, options, rows, state.value.size()), options};
}

/// For each vertex, the triangles around it.
std::vector<std::vector<int>> vertex_fans(const Mesh& mesh) {
  std::vector<std::vector<int>> fans(mesh.vertices().size());
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle) {
    for (const int vertex : mesh.triangles()[triangle]) fans[vertex].push_back(triangle);
  }
  return fans;
}

}  // namespace

Solution::Solution(std::shared_ptr<const State> state) : state_(std::move(state)) {}

bool Solution::is_complex() const {
  return farfield::is_complex(state_->problem->kernel) || state_->problem->boundary.complex;
}
const std::vector<Complex>& Solution::value() const { return state_->value; }
const std::vector<Complex>& Solution::flux() const { return state_->flux; }
int Solution::iterations() const { return state_->iterations; }
double Solution::residual() const { return state_->residual; }
const Stats& Solution::stats() const { return state_->stats; }
const Mesh& Solution::mesh() const { return state_->problem->mesh; }

std::vector<Complex> Solution::at(std::span<const Point> points, Quantity quantity,
                                  const std::function<bool()>& stop_requested) const {
  check_points("points", points);
  return guarded([&] {
    const std::size_t width = quantity == Quantity::gradient ? 3 : 1;
    const Problem& problem = *state_->problem;
    const Machine machine = machine_for(*state_, width * points.size(), stop_requested);
    const std::vector<Whereabouts> places = locate(machine, problem, *state_->surface, points);
    Layers layers = radiating(*state_);
    layers.rows = state_->surface->point_rows(points, quantity);
    std::vector<Complex> field =
        LayerMatrix(machine, std::move(layers), Allowance::at_points(machine.options.tolerance / 2),
                    {.products = 1})
            .apply(std::vector<Complex>(state_->value.size(), 1));
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto [value, gradient] =
          incident_at(state_->incident, problem.wavenumber, points[index], problem.middle());
      const auto [share, region] = places[index];
      for (std::size_t axis = 0; axis < width; ++axis) {
        Complex& result = field[width * index + axis];
        result = width == 1 ? (result + value) / share + state_->levels[region]
                            : (result + gradient[axis]) / share;
        if (!state_->driven[region]) result = 0;
        if (share == 0) result = {NAN, NAN};
      }
    }
    return field;
  });
}

std::vector<Complex> Solution::far_field(std::span<const Point> directions,
                                         const std::function<bool()>& stop_requested) const {
  if (state_->problem->sign < 0) refuse("an interior problem has no far field");
  check_points("directions", directions);
  return guarded([&] {
    const Surface& surface = *state_->surface;
    const Machine machine = machine_for(*state_, directions.size(), stop_requested);
    if (!(surface.wavenumber.imag() * (length(surface.tree.whole().centre) + 4) < 600))
      throw std::range_error("the far field overflows, since the kernel decays so much across the body");
    Layers layers = radiating(*state_);
    for (const Point& direction : directions) {
      if (meshing::magnitude(direction) == 0) refuse("directions[{}] is 0", layers.rows.size());
      layers.rows.push_back({{}, direction_of(direction)});
    }
    const Sources sources = Quadrature::for_far_field(layers, machine.options.tolerance / 4).sources(machine);
    const std::vector<int> rows = first_indices(directions.size());
    std::vector<Complex> field(directions.size());
    machine.for_each(bands_for(rows.size()), 1, [&](int band) {
      const std::span<const int> some = band_in(rows, band);
      BandValues sums{};
      machine.loops.radiate(layers.integrand(0, false), sources.view(), layers.band_of(some), surface.size(),
                            &sums);
      for (std::size_t lane = 0; lane < some.size(); ++lane) {
        const Complex shift = Complex(0, -1) * state_->problem->wavenumber *
                              dot(layers.rows[some[lane]].direction, surface.origin);
        field[some[lane]] =
            Complex(sums.parts[0][lane], sums.parts[1][lane]) * surface.unit * std::exp(shift);
      }
    });
    if (!std::ranges::all_of(field, [](Complex value) { return std::isfinite(std::abs(value)); }))
      throw std::range_error(
          "the far field overflows, since the kernel decays so much between the origin and the body");
    return field;
  });
}

std::vector<Complex> Solution::surface_gradient() const {
  const Surface& surface = *state_->surface;
  const std::vector<std::vector<int>> fans = vertex_fans(mesh());
  std::vector<Complex> gradient(3 * value().size());
  machine_for(*state_, 0, {}).for_each(value().size(), 1024, [&](int triangle) {
    // A least-squares plane through the neighbours' values, but not across sharp edges.
    const Panel& panel = surface.panels[triangle];
    const Point first = meshing::unit(panel.corners[1] - panel.corners[0]);
    const Point second = cross(panel.normal, first);
    const Complex slope = flux()[triangle] * surface.unit;
    double gram[3] = {1e-9, 0, 1e-9};
    Complex sums[2] = {};
    for (const int vertex : mesh().triangles()[triangle]) {
      for (const int other : fans[vertex] | std::views::take(64)) {
        const Point apart = surface.panels[other].centroid - panel.centroid;
        if (other == triangle || dot(surface.panels[other].normal, panel.normal) < 0.5) continue;
        const Point way =
            (1 / length(apart)) * Point{dot(apart, first), dot(apart, second), dot(apart, panel.normal)};
        const Complex rise = (value()[other] - value()[triangle]) / length(apart) - slope * way[2];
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

void Solution::save(const std::filesystem::path& path) const {
  const std::vector<Complex> gradient = surface_gradient();
  std::vector<CellData> data{{"value", value()}, {"flux", flux()}, {"gradient", gradient, 3}};
  std::vector<double> real[3];
  for (int index = 0; index < 3 && !is_complex(); ++index) {
    for (const Complex number :
         std::span(static_cast<const Complex*>(data[index].values.data), data[index].values.size))
      real[index].push_back(number.real());
    data[index].values = real[index];
  }
  write_vtu(path, mesh(), data);
}

}  // namespace farfield::bem
