// What follows from the values and fluxes on the surface: the field in the domain, and far away.
#include <numbers>

#include "fmm/arguments.hpp"
#include "fmm/bem/forms/field_form.hpp"
#include "fmm/bem/galerkin/traces.hpp"
#include "fmm/bem/surface_field.hpp"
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
  return {checked_place(state.problem->kernel, options, rows, state.surface->size()), options};
}

/// The layers that make the scattered field, in the caller's unit of it.
struct Sheets {
  std::vector<Form> layers;
  std::vector<Complex> coefficients;
};

Sheets sheets_of(const Solution::State& state, Quantity quantity) {
  const Form kernel(state.surface, state.problem->kernel);
  Sheets sheets{{}, state.coefficients};
  if (state.problem->is_maxwell()) {
    sheets.layers = {kernel.between({}, rwg_space(*state.surface))};
    for (Complex& current : sheets.coefficients)
      current *= quantity == Quantity::magnetic ? 1 : Complex(0, 1) * state.surface->wavenumber;
  } else if (state.problem->galerkin) {
    std::ranges::copy(Traces(*state.problem, state.surface).layers(), std::back_inserter(sheets.layers));
  } else {
    const std::vector<Column> columns = radiating(state).columns;
    for (const auto part : {&Column::charge, &Column::dipole}) {
      sheets.layers.push_back(kernel.layer(false, part == &Column::dipole)
                                  .between({}, constant_space(state.surface->size(), 1,
                                                              static_cast<int>(sheets.coefficients.size()))));
      for (const Column& column : columns) sheets.coefficients.push_back(column.*part);
    }
  }
  return sheets;
}

std::vector<Complex> scattered_at(const Machine& machine, const Solution::State& state,
                                  std::span<const Point> points, Quantity quantity) {
  const double tolerance = machine.options.tolerance / 2;
  if (!state.problem->galerkin) {
    Layers layers = radiating(state);
    layers.rows = state.surface->point_rows(points, quantity);
    return LayerMatrix(machine, std::move(layers), Allowance::at_points(tolerance), {.products = 1})
        .apply(std::vector<Complex>(state.value.size(), 1));
  }
  const Kernel& kernel = state.problem->kernel;
  const Sheets sheets = sheets_of(state, quantity);
  std::vector<Complex> field(points.size() * width_of(kernel, quantity));
  for (const Form& layer : sheets.layers) {
    Form form = field_form(layer, points, quantity);
    form.trial = form.trial.weighted(
        [&](const Share& share) { return sheets.coefficients[share.function] != 0.0 ? 1 : 0; });
    if (form.is_empty()) continue;
    const std::vector<Complex> part = matrix_of(machine, form, Demand::at_points(tolerance), {.products = 1},
                                                unit_of(*state.surface, kernel, quantity))
                                          .apply(sheets.coefficients);
    std::ranges::transform(field, part, field.begin(), std::plus());
  }
  return field;
}

/// What the layers leave out of a region's field: the body force's, and the levels.
Sample closed_form_at(const Solution::State& state, int region, const Point& point, Quantity quantity) {
  Sample field = weight_at(*state.problem, point, quantity);
  if (quantity == Quantity::potential) field[0] += state.levels[region];
  if (state.even_fields.empty()) return field;
  const EvenField& even = state.even_fields[region];
  const Sample rise = times_normal(even.gradient, point - even.origin);
  for (std::size_t place = 0; place < field.size(); ++place)
    field[place] += quantity == Quantity::potential  ? even.value[place] + rise[place]
                    : quantity == Quantity::gradient ? even.gradient[place]
                                                     : even.stress[place];
  return field;
}

/// The integral of the traction, or of its moment about a point.
ComplexVector load_on(const Solution& solution, const std::string& group, const std::optional<Point>& about) {
  if (!is_elastic(solution.kernel())) refuse("only the kernels Stokes and Kelvin have forces and torques");
  if (about) check_points("about", {&*about, 1});
  const Mesh& mesh = solution.mesh();
  ComplexVector total{};
  for (const int triangle : triangles_of(mesh, group)) {
    const Complex* own = &solution.flux()[std::size_t{3} * triangle];
    const Sample load = about ? crossed(mesh.centroids()[triangle] - *about, {own[0], own[1], own[2]}, 1)
                              : Sample{own[0], own[1], own[2]};
    for (int axis = 0; axis < 3; ++axis) total[axis] += load[axis] * mesh.areas()[triangle];
  }
  return total;
}

}  // namespace

Solution::Solution(std::shared_ptr<const State> state) : state_(std::move(state)) {}

bool Solution::is_complex() const {
  return farfield::is_complex(kernel()) || state_->problem->boundary.complex ||
         has_complex_strength(state_->incident);
}
const Kernel& Solution::kernel() const { return state_->problem->kernel; }
const std::vector<Complex>& Solution::vertex_value() const { return state_->vertex_value; }
const std::vector<Complex>& Solution::value() const { return state_->value; }
const std::vector<Complex>& Solution::flux() const { return state_->flux; }
int Solution::iterations() const { return state_->iterations; }
double Solution::residual() const { return state_->residual; }
const Stats& Solution::stats() const { return state_->stats; }
const Mesh& Solution::mesh() const { return state_->problem->mesh; }

ComplexVector Solution::force(const std::string& group) const { return load_on(*this, group, {}); }
ComplexVector Solution::torque(const std::string& group, const Point& about) const {
  return load_on(*this, group, about);
}

std::vector<Complex> Solution::at(std::span<const Point> points, Quantity quantity,
                                  const std::function<bool()>& stop_requested) const {
  check_points("points", points);
  return guarded([&] {
    const std::size_t width = width_of(kernel(), quantity);
    const Problem& problem = *state_->problem;
    const Surface& surface = *state_->surface;
    const Machine machine = machine_for(*state_, width * points.size(), stop_requested);
    const std::vector<Whereabouts> places = locate(machine, problem, surface, points);
    std::vector<Complex> field = scattered_at(machine, *state_, points, quantity);
    machine.for_each(points.size(), 1024, [&](int index) {
      const auto [share, region] = places[index];
      const Sample incident = incident_at(problem, state_->incident, points[index], quantity);
      const Sample closed = closed_form_at(*state_, region, points[index], quantity);
      const bool sampled = problem.galerkin && share > 0 && share < 1;
      const Point local = surface.local(points[index]);
      const Sample own =
          sampled ? sample_on(*state_, triangle_under(surface, local), local, quantity) : Sample{};
      for (std::size_t place = 0; place < width; ++place) {
        Complex& result = field[width * index + place];
        result = sampled ? own[place] : (result + incident[place]) / share + closed[place];
        if (!state_->driven[region]) result = 0;
        if (share == 0) result = {NAN, NAN};
      }
    });
    return field;
  });
}

std::vector<Complex> Solution::far_field(std::span<const Point> directions,
                                         const std::function<bool()>& stop_requested) const {
  if (state_->problem->sign < 0) refuse("an interior problem has no far field");
  return guarded([&] {
    const Machine machine = machine_for(*state_, directions.size(), stop_requested);
    const Sheets sheets = sheets_of(*state_, Quantity::potential);
    std::vector<Complex> field(directions.size() * components_of(kernel()));
    for (const Form& layer : sheets.layers) {
      const std::vector<Complex> part = far_field_of(machine, layer, sheets.coefficients, directions);
      for (std::size_t place = 0; place < field.size(); ++place)
        field[place] += part[place] * state_->surface->unit;
    }
    return field;
  });
}

std::vector<double> Solution::cross_section(std::span<const Point> directions,
                                            const std::function<bool()>& stop_requested) const {
  const std::vector<Complex> field = far_field(directions, stop_requested);
  std::vector<double> sections(directions.size());
  for (std::size_t place = 0; place < field.size(); ++place)
    sections[place / components_of(kernel())] += 4 * std::numbers::pi * std::norm(field[place]);
  return sections;
}

std::vector<Complex> Solution::on_surface(Quantity quantity) const {
  const int width = width_of(kernel(), quantity);
  if (quantity == Quantity::potential) return value();
  if (!state_->problem->galerkin) return fitted_gradients(machine_for(*state_, 0, {}), *state_);
  std::vector<Complex> field;
  for (int triangle = 0; triangle < state_->surface->size(); ++triangle)
    std::copy_n(sample_on(*state_, triangle, state_->surface->panels[triangle].centroid, quantity).begin(),
                width, std::back_inserter(field));
  return field;
}

std::vector<std::pair<std::string, std::vector<Complex>>> Solution::surface_fields() const {
  if (state_->problem->is_maxwell()) return {{"electric_field", value()}, {"current", flux()}};
  if (!is_elastic(kernel())) return {{"value", value()}, {"flux", flux()}, {"gradient", surface_gradient()}};
  const std::vector<Complex> stress = on_surface(Quantity::stress);
  return {{std::holds_alternative<Stokes>(kernel()) ? "velocity" : "displacement", value()},
          {"traction", flux()},
          {"stress", stress},
          {"von_mises", von_mises(stress)}};
}

void Solution::save(const std::filesystem::path& path) const {
  const auto fields = surface_fields();
  std::vector<std::vector<double>> real(fields.size());
  std::vector<CellData> data;
  for (const auto& [name, numbers] : fields) {
    std::vector<double>& parts = real[data.size()];
    for (const Complex number : numbers) parts.push_back(number.real());
    data.push_back({name, is_complex() ? Numbers(numbers) : Numbers(parts),
                    static_cast<int>(numbers.size() / mesh().size())});
  }
  write_vtu(path, mesh(), data);
}

std::vector<Complex> von_mises(std::span<const Complex> stresses) {
  if (stresses.size() % 9 != 0)
    refuse("stresses has {} numbers; it needs nine for each point", stresses.size());
  std::vector<Complex> sizes;
  for (std::size_t first = 0; first < stresses.size(); first += 9) {
    const Complex* stress = &stresses[first];
    const Complex mean = (stress[0] + stress[4] + stress[8]) / 3.0;
    double size = 0;
    for (int place = 0; place < 9; ++place)
      size = std::hypot(size, std::abs(stress[place] - (place % 4 == 0 ? mean : 0)));
    sizes.emplace_back(std::sqrt(1.5) * size);
  }
  return sizes;
}

}  // namespace farfield::bem
