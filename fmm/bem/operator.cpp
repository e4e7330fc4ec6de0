// A public operator and the caller's vectors.
#include "fmm/arguments.hpp"
#include "fmm/bem/operator_state.hpp"
#include "fmm/gpus.hpp"

namespace farfield::bem {
namespace {

LayerMatrix& matrix_in(Operator::State& state, bool adjoint) {
  if (adjoint && !state.has_adjoint)
    refuse("the gradient of a vector kernel's potential has no adjoint; its stress has one");
  if (adjoint && !state.matrices[1])
    state.matrices[1] = std::make_unique<LayerMatrix>(state.matrices[0]->adjoint());
  return *state.matrices[adjoint ? 1 : 0];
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
  return adjoint_ ? state_->matrices[0]->columns() : state_->matrices[0]->rows();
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
      matrix_in(*state_, adjoint_).apply(given.data(), product.data(), batch);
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
    state_->assemble({static_cast<double*>(const_cast<void*>(matrix.data)), adjoint_ ? 1 : columns(),
                      adjoint_ ? columns() : 1, matrix.complex ? 2 : 1, adjoint_});
  });
}

Stats Operator::stats() const {
  const std::lock_guard lock(state_->turn);
  return state_->matrices[adjoint_ && state_->matrices[1] ? 1 : 0]->stats();
}

}  // namespace farfield::bem
