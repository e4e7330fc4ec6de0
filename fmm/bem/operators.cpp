// The public operators: which layers or forms each is.
#include <fmt/ranges.h>

#include "fmm/arguments.hpp"
#include "fmm/bem/forms/field_form.hpp"
#include "fmm/bem/operator_state.hpp"

namespace farfield::bem {
namespace {

/// How far the surface is from flat, up to 1. A double layer's norm is about half of that.
double bend_of(const Surface& surface) {
  if (surface.mesh.report().closed) return 1;
  const Panel& widest = *std::ranges::max_element(surface.panels, {}, &Panel::area);
  double height = 0;
  double extent = 0;
  for (const Panel& panel : surface.panels) {
    for (const Point& corner : panel.corners) {
      height = std::max(height, std::fabs(dot(corner - widest.centroid, widest.normal)));
      extent = std::max(extent, length(corner - widest.centroid));
    }
  }
  return height <= surface.resolution * (1 + extent / widest.radius) ? 0
                                                                     : std::max(height / extent / 4, 1e-4);
}

/// The name of a space, which is one of those `taken`. "auto" is the first.
std::string space_among(const char* role, const std::string& name, const std::vector<std::string>& taken,
                        const char* taker) {
  if (name == "auto") return taken[0];
  if (std::ranges::find(taken, name) != taken.end()) return name;
  refuse(R"({} is "{}", but {} takes "{}")", role, name, taker, fmt::join(taken, R"(" or ")"));
}

std::string space_for(const Kernel& kernel, const char* role, const std::string& name) {
  if (std::holds_alternative<Maxwell>(kernel)) return space_among(role, name, {"rwg"}, "the kernel Maxwell");
  return space_among(role, name, {"p0", "p1"}, "this kernel");
}

Space space_named(const std::string& name, const Surface& surface, int components) {
  if (name == "p0") return constant_space(surface.size(), components);
  if (name == "p1") return linear_space(surface.mesh, components);
  return rwg_space(surface);
}

Operator from_layers(const std::shared_ptr<Operator::State>& state, const Layers& layers,
                     const Allowance& allowance, Use use) {
  state->matrices[0] = std::make_unique<LayerMatrix>(state->machine, layers, allowance, use);
  state->assemble = [&machine = state->machine, layers](const DenseView& view) {
    assemble_dense(machine, layers, 0.01 * machine.options.tolerance, view);
  };
  return Operator(state);
}

Operator from_form(const std::shared_ptr<Operator::State>& state, const Form& form, const Demand& demand,
                   Use use, double gain) {
  if (gain != 0 && !std::isnormal(gain))
    throw std::range_error("the operator's entries are beyond double precision; change the units");
  state->matrices[0] = std::make_unique<LayerMatrix>(matrix_of(state->machine, form, demand, use, gain));
  state->assemble = [&machine = state->machine, form, gain](const DenseView& view) {
    assemble_dense(machine, form, 0.3 * machine.options.tolerance, gain, view);
  };
  return Operator(state);
}

/// The names of the test and trial spaces, and whether the scheme is Galerkin's.
std::tuple<std::string, std::string, bool> scheme_of(const Kernel& kernel, const Options& options, bool slope,
                                                     bool dipole) {
  const bool maxwell = std::holds_alternative<Maxwell>(kernel);
  if (maxwell && options.scheme == "collocation") refuse(R"(the kernel Maxwell needs the scheme "galerkin")");
  if (maxwell && slope) refuse("the kernel Maxwell has a single and a double layer, and no other");
  if (!maxwell && options.scheme != "galerkin") {
    const char* taker = R"(collocation, unlike the scheme "galerkin", only)";
    return {space_among("test", options.test, {"p0"}, taker),
            space_among("trial", options.trial, {"p0"}, taker), false};
  }
  if (!slope || !dipole)
    return {space_for(kernel, "test", options.test), space_for(kernel, "trial", options.trial), true};
  if (is_elastic(kernel))
    refuse(R"(the hypersingular operator of Stokes and Kelvin needs the scheme "collocation")");
  const char* taker = "Galerkin's hypersingular operator";
  return {space_among("test", options.test, {"p1"}, taker),
          space_among("trial", options.trial, {"p1"}, taker), true};
}

Operator boundary_operator(const Kernel& kernel, const Mesh& mesh, const Options& options, bool slope,
                           bool dipole) {
  return guarded([&] {
    const auto state = std::make_shared<Operator::State>(kernel, mesh, mesh.size(), options);
    const auto [test, trial, galerkin] = scheme_of(kernel, options, slope, dipole);
    const Surface& surface = *state->surface;
    const int components = components_of(kernel);
    // Within a plane, only a compressible solid has a double layer.
    const Form layer = Form(state->surface, kernel).layer(slope, dipole);
    const double bend = slope != dipole ? std::max(bend_of(surface), layer.integrals.softness / 4) : 1;
    const double weight = bend == 0 ? 0 : slope && dipole && !galerkin ? -1 : 1;
    const double sum_tolerance = options.tolerance * (slope != dipole ? bend / 2 : 1);
    if (galerkin || components > 1) {
      const Form form =
          (galerkin ? layer : layer.at_centroids())
              .between(space_named(test, surface, components).weighted([&](const Share& /*share*/) {
                return weight;
              }),
                       space_named(trial, surface, components));
      const int derivatives = int{slope} + int{dipole};
      // Maxwell's norm, like the hypersingular layer's, is that of the finest currents.
      const double width =
          derivatives == 0 && form.integrals.family != Family::maxwell ? surface.single_norm : 0;
      return from_form(
          state, form,
          {options.tolerance / (galerkin ? 1 : 4), std::min(sum_tolerance, options.tolerance / 2), width}, {},
          std::pow(surface.unit, (galerkin ? 3 : 1) - derivatives) *
              std::pow(modulus_of(kernel), derivatives - 1));
    }
    Allowance allowance = Allowance::of(options.tolerance);
    allowance.tilted *= bend;
    allowance.sum = sum_tolerance;
    return from_layers(
        state,
        {state->surface,
         slope ? surface.centroid_rows(0, weight / surface.unit) : surface.centroid_rows(weight, 0),
         std::vector(surface.size(), dipole ? Column{0, 1} : Column{surface.unit, 0})},
        allowance, {});
  });
}

Operator potential_operator(const Kernel& kernel, const Mesh& mesh, std::span<const Point> points,
                            Quantity quantity, const Options& options, bool dipole) {
  check_points("points", points);
  return guarded([&] {
    const auto state =
        std::make_shared<Operator::State>(kernel, mesh, points.size() * width_of(kernel, quantity), options);
    const Surface& surface = *state->surface;
    const std::string trial = space_for(kernel, "trial", options.trial);
    if (trial == "p0" && components_of(kernel) == 1) {
      return from_layers(state,
                         {state->surface, surface.point_rows(points, quantity),
                          std::vector(mesh.size(), dipole ? Column{0, 1} : Column{surface.unit, 0})},
                         Allowance::at_points(options.tolerance), {.products = 1});
    }
    if (quantity == Quantity::magnetic)
      refuse("a potential has no magnetic field; the double layer is the single layer's curl");
    state->has_adjoint = quantity != Quantity::gradient || components_of(kernel) == 1;
    const Form layer = Form(state->surface, kernel)
                           .layer(false, dipole)
                           .between({}, space_named(trial, surface, components_of(kernel)));
    return from_form(state, field_form(layer, points, quantity), Demand::at_points(options.tolerance),
                     {.products = 1},
                     (dipole ? 1 : surface.unit / modulus_of(kernel)) * unit_of(surface, kernel, quantity));
  });
}

std::vector<Complex> layer_far_field(const Kernel& kernel, const Mesh& mesh, std::span<const Complex> density,
                                     std::span<const Point> directions, const Options& options, bool dipole) {
  return guarded([&] {
    const Operator::State state(kernel, mesh, directions.size(), options);
    const Surface& surface = *state.surface;
    const Form form = Form(state.surface, kernel)
                          .layer(false, dipole)
                          .between({}, space_named(space_for(kernel, "trial", options.trial), surface,
                                                   components_of(kernel)));
    if (std::ssize(density) != form.trial.size)
      refuse("density has {} numbers, but its space has {} functions", density.size(), form.trial.size);
    for (const Complex& value : density) {
      if (!std::isfinite(value.real()) || !std::isfinite(value.imag()))
        refuse("density[{}] is not finite", &value - density.data());
    }
    std::vector<Complex> field = far_field_of(state.machine, form, density, directions);
    for (Complex& value : field) value = value * surface.unit * (dipole ? 1 : surface.unit);
    return field;
  });
}

}  // namespace

Operator mass_matrix(const Mesh& mesh, const Options& options) {
  return guarded([&] {
    const auto state = std::make_shared<Operator::State>(Laplace{}, mesh, mesh.size(), options);
    const Surface& surface = *state->surface;
    const std::string trial = space_among("trial", options.trial, {"p0", "p1", "rwg"}, "a mass matrix");
    const std::string test = space_among(
        "test", options.test,
        trial == "rwg" ? std::vector<std::string>{"rwg", "n x rwg"} : std::vector<std::string>{"p0", "p1"},
        "a mass matrix with that trial space");
    const Space rows = space_named(test, surface, 1).weighted([&](const Share& /*share*/) {
      return surface.unit * surface.unit;
    });
    const Space columns = space_named(trial, surface, 1);
    SparseEntries entries;
    add_mass(surface, rows, columns, entries, test == "n x rwg");
    const Sparse mass = entries.matrix(rows.size, columns.size);
    state->matrices[0] = std::make_unique<LayerMatrix>(state->machine, std::vector<Pass>{}, 1, mass, false,
                                                       std::vector<Phase>{});
    state->assemble = [mass](const DenseView& view) {
      std::fill_n(view.matrix, std::size_t{1} * mass.rows * mass.columns * view.parts, 0);
      visit_entries(mass,
                    [&](int row, int column, Complex value) { *view.entry(row, column) = value.real(); });
    };
    return Operator(state);
  });
}

Operator single_layer(const Kernel& kernel, const Mesh& mesh, const Options& options) {
  return boundary_operator(kernel, mesh, options, false, false);
}

Operator double_layer(const Kernel& kernel, const Mesh& mesh, const Options& options) {
  return boundary_operator(kernel, mesh, options, false, true);
}

Operator adjoint_double_layer(const Kernel& kernel, const Mesh& mesh, const Options& options) {
  return boundary_operator(kernel, mesh, options, true, false);
}

Operator hypersingular(const Kernel& kernel, const Mesh& mesh, const Options& options) {
  return boundary_operator(kernel, mesh, options, true, true);
}

Operator single_layer_potential(const Kernel& kernel, const Mesh& mesh, std::span<const Point> points,
                                Quantity quantity, const Options& options) {
  return potential_operator(kernel, mesh, points, quantity, options, false);
}

Operator double_layer_potential(const Kernel& kernel, const Mesh& mesh, std::span<const Point> points,
                                Quantity quantity, const Options& options) {
  return potential_operator(kernel, mesh, points, quantity, options, true);
}

std::vector<Complex> single_layer_far_field(const Kernel& kernel, const Mesh& mesh,
                                            std::span<const Complex> density,
                                            std::span<const Point> directions, const Options& options) {
  return layer_far_field(kernel, mesh, density, directions, options, false);
}

std::vector<Complex> double_layer_far_field(const Kernel& kernel, const Mesh& mesh,
                                            std::span<const Complex> density,
                                            std::span<const Point> directions, const Options& options) {
  return layer_far_field(kernel, mesh, density, directions, options, true);
}

}  // namespace farfield::bem
