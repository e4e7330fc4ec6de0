// The public operators: which layers each is, and the caller's vectors.
#include <mutex>

#include "fmm/arguments.hpp"
#include "fmm/bem/layer_matrix.hpp"
#include "fmm/gpus.hpp"

namespace farfield::bem {

struct Operator::State {
  State(const Kernel& kernel, const Mesh& mesh, std::size_t rows, const Options& options)
      : machine(checked_place(kernel, options, rows, mesh.size()), options),
        layers{std::make_shared<Surface>(machine, kernel, mesh), {}, {}},
        complex(farfield::is_complex(kernel)) {}

  LayerMatrix& matrix(bool adjoint) {
    if (adjoint && !matrices[1]) matrices[1] = std::make_unique<LayerMatrix>(matrices[0]->adjoint());
    return *matrices[adjoint ? 1 : 0];
  }

  Machine machine;
  Layers layers;
  bool complex;
  std::unique_ptr<LayerMatrix> matrices[2];
  std::mutex turn;
};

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

Operator boundary_operator(const Kernel& kernel, const Mesh& mesh, const Options& options, bool slope,
                           bool dipole) {
  return guarded([&] {
    const auto state = std::make_shared<Operator::State>(kernel, mesh, mesh.size(), options);
    Layers& layers = state->layers;
    const Surface& surface = *layers.surface;
    const double bend = slope != dipole ? bend_of(surface) : 1;
    const double weight = bend == 0 ? 0 : slope && dipole ? -1 : 1;
    layers.rows = slope ? surface.centroid_rows(0, weight / surface.unit) : surface.centroid_rows(weight, 0);
    layers.columns.assign(surface.size(), dipole ? Column{0, 1} : Column{surface.unit, 0});
    Allowance allowance = Allowance::of(options.tolerance);
    allowance.tilted *= bend;
    allowance.sum *= slope != dipole ? bend / 2 : 1;
    state->matrices[0] = std::make_unique<LayerMatrix>(state->machine, layers, allowance);
    return Operator(state);
  });
}

Operator potential_operator(const Kernel& kernel, const Mesh& mesh, std::span<const Point> points,
                            Quantity quantity, const Options& options, bool dipole) {
  check_points("points", points);
  return guarded([&] {
    const auto state = std::make_shared<Operator::State>(
        kernel, mesh, points.size() * (quantity == Quantity::gradient ? 3 : 1), options);
    Layers& layers = state->layers;
    layers.rows = layers.surface->point_rows(points, quantity);
    layers.columns.assign(mesh.size(), dipole ? Column{0, 1} : Column{layers.surface->unit, 0});
    state->matrices[0] = std::make_unique<LayerMatrix>(
        state->machine, layers, Allowance::at_points(options.tolerance), Use{.products = 1});
    return Operator(state);
  });
}

void check_output(const char* name, Numbers output, std::size_t size, bool complex) {
  if (output.size != size) refuse("{} has {} numbers; it needs {}", name, output.size, size);
  if (output.single) refuse("{} is in single precision; it must be in double", name);
  if (complex && !output.complex) refuse("{} is real, but the result is complex", name);
}

void check_reach(const Machine& machine, const char* name, Numbers array) {
  if (array.size > 0 && array.data == nullptr) refuse("{} is a null pointer", name);
  if (const int gpu = machine.place.gpu < 0 ? gpu_of(array.data) : -1; gpu >= 0)
    refuse(
        R"({0} is in the memory of cuda:{1}, but the operator is on the CPU; set the device to "cuda:{1}")",
        name, gpu);
}

/// A copy on the device, in double precision and with so many parts.
Array<double> taken_in(const Machine& machine, Numbers x, int parts) {
  const Array<double> vector = machine.allocate<double>(x.size * parts);
  const int given_parts = x.complex ? 2 : 1;
  if (!x.single && given_parts == parts) {
    machine.algebra->copy(vector.data(), x.data, x.bytes());
    return vector;
  }
  const Array<std::byte> given = machine.allocate<std::byte>(x.bytes());
  machine.algebra->clear(vector.data(), vector.size);
  machine.algebra->copy(given.data(), x.data, x.bytes());
  convert({given.data(), x.single ? Element::float32 : Element::float64, {x.size * given_parts, 1}, {1, 1}},
          vector.data(), parts / given_parts, machine.place.gpu);
  return vector;
}

void check_finite(const Machine& machine, const Array<double>& x, std::size_t first, int length, int parts) {
  if (std::isfinite(
          machine.algebra->orthogonalise(x.data(), {}, static_cast<int>(x.size / parts), parts)[0].real()))
    return;
  const std::vector<Complex> values = machine.download(x.data(), x.size / parts, parts);
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (std::isfinite(values[index].real()) && std::isfinite(values[index].imag())) continue;
    const std::size_t vector = first + index / length;
    refuse("x[{}]{} is {}", index % length, vector > 0 ? fmt::format(" of vector {}", vector) : "",
           std::isinf(std::abs(values[index])) ? "infinite" : "NaN");
  }
}

}  // namespace

Operator::Operator(std::shared_ptr<State> state, bool adjoint)
    : state_(std::move(state)), adjoint_(adjoint) {}

std::size_t Operator::rows() const {
  return adjoint_ ? state_->layers.columns.size() : state_->layers.rows.size();
}
std::size_t Operator::columns() const { return adjoint().rows(); }
bool Operator::is_complex() const { return state_->complex; }
Operator Operator::adjoint() const { return Operator(state_, !adjoint_); }

std::size_t Operator::vectors_in(Numbers x) const {
  const std::size_t vectors = columns() > 0 ? x.size / columns() : 1;
  if (x.size != vectors * columns())
    refuse("x has {} numbers, but the operator has {} columns", x.size, columns());
  return vectors;
}

void Operator::apply_into(Numbers x, Numbers y) const {
  const std::size_t vectors = vectors_in(x);
  const Machine& machine = state_->machine;
  check_output("y", y, vectors * rows(), is_complex() || x.complex);
  check_reach(machine, "x", x);
  check_reach(machine, "y", y);
  const std::lock_guard lock(state_->turn);
  guarded([&] {
    const int parts = y.complex ? 2 : 1;
    const std::size_t together =
        std::clamp<std::size_t>((std::size_t{1} << 26) / (rows() + columns()), 1, Layout::most_sets);
    for (std::size_t first = 0; first < vectors; first += together) {
      const Batch batch{parts, static_cast<int>(std::min(together, vectors - first))};
      Numbers some = x;
      some.size = first * columns();
      some.data = static_cast<const std::byte*>(x.data) + some.bytes();
      some.size = batch.sets * columns();
      const Array<double> given = taken_in(machine, some, parts);
      check_finite(machine, given, first, static_cast<int>(columns()), parts);
      const Array<double> product = machine.allocate<double>(batch.doubles(rows()));
      state_->matrix(adjoint_).apply(given.data(), product.data(), batch);
      machine.algebra->copy(static_cast<double*>(const_cast<void*>(y.data)) + first * rows() * parts,
                            product.data(), product.bytes());
    }
  });
}

std::size_t Operator::dense_size() const {
  check_room(fastest_cpu_place(),
             (is_complex() ? 16 : 8) * static_cast<double>(rows()) * static_cast<double>(columns()),
             "the dense matrix");
  return rows() * columns();
}

void Operator::dense_into(Numbers matrix) const {
  check_output("matrix", matrix, dense_size(), is_complex());
  if (gpu_of(matrix.data) >= 0)
    refuse("matrix is in a GPU's memory; a dense matrix is assembled on the host");
  const std::lock_guard lock(state_->turn);
  guarded([&] {
    assemble_dense(state_->machine, state_->layers, 0.01 * state_->machine.options.tolerance,
                   {static_cast<double*>(const_cast<void*>(matrix.data)), adjoint_ ? 1 : columns(),
                    adjoint_ ? columns() : 1, matrix.complex ? 2 : 1, adjoint_});
  });
}

Stats Operator::stats() const {
  const std::lock_guard lock(state_->turn);
  return state_->matrices[adjoint_ && state_->matrices[1] ? 1 : 0]->stats();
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

}  // namespace farfield::bem
