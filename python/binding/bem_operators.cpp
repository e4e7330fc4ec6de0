#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include "arrays.hpp"
#include "bem.hpp"
#include "interpreter.hpp"
#include "plan.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// An operator and its conjugate transpose, which share their state.
class BoundOperator {
 public:
  explicit BoundOperator(bem::Operator forward) : forward_(std::move(forward)) {}

  [[nodiscard]] nb::tuple shape() const { return nb::make_tuple(forward_.rows(), forward_.columns()); }
  [[nodiscard]] bool is_complex() const { return forward_.is_complex(); }
  void check_dense() const { static_cast<void>(forward_.dense_size()); }

  /// `y` and `matrix` are contiguous and in double precision, so that they are written in place.
  void apply(bool adjoint, nb::handle x, nb::handle y) {
    const Array given(x);
    const Array product(y);
    calls_.run([&] { one_way(adjoint).apply_into(given.pack().numbers, product.pack().numbers); });
  }

  void dense(bool adjoint, nb::handle matrix) {
    const Array entries(matrix);
    calls_.run([&] { one_way(adjoint).dense_into(entries.pack().numbers); });
  }

  [[nodiscard]] nb::dict stats(bool adjoint) const {
    calls_.check_idle();
    return dict_of(one_way(adjoint).stats());
  }

 private:
  [[nodiscard]] bem::Operator one_way(bool adjoint) const { return adjoint ? forward_.adjoint() : forward_; }

  bem::Operator forward_;
  OneCallAtATime calls_{"operator"};
};

template <auto make>
BoundOperator on_surface(const Kernel& kernel, const Mesh& mesh, const bem::Options& options) {
  return BoundOperator(made_without_gil([&] { return make(kernel, mesh, options); }));
}

template <auto make>
BoundOperator at_points(const Kernel& kernel, const Mesh& mesh, const Triples<double>& points,
                        bem::Quantity quantity, const bem::Options& options) {
  return BoundOperator(
      made_without_gil([&] { return make(kernel, mesh, rows_of(points), quantity, options); }));
}

template <auto radiate>
auto far_away(const Kernel& kernel, const Mesh& mesh, const Complexes& density,
              const Triples<double>& directions, const bem::Options& options) {
  return to_numpy(made_without_gil(
      [&] { return radiate(kernel, mesh, {density.data(), density.size()}, rows_of(directions), options); }));
}

auto current_edges(const Mesh& mesh) {
  std::vector<int> numbers;
  for (const auto& [vertices, triangles] : bem::current_edges(mesh))
    numbers.insert(numbers.end(), {vertices[0], vertices[1], triangles[0], triangles[1]});
  return to_numpy(std::move(numbers));
}

}  // namespace

nb::dict dict_of(const bem::Stats& stats) {
  return nb::cast<nb::dict>(nb::dict().type()(
      "device"_a = stats.device, "sources"_a = stats.sources, "corrections"_a = stats.corrections,
      "bytes"_a = stats.bytes, "products"_a = stats.products, "seconds"_a = dict_of(stats.seconds)));
}

void bind_bem_operators(nb::module_& module) {
  nb::class_<bem::Options>(module, "BemOptions")
      .def("__init__",
           [](bem::Options* self, double tolerance, const std::string& scheme, int quadrature,
              const std::string& device, int threads, int max_iterations, bool burton_miller) {
             new (self) bem::Options{tolerance, scheme,         quadrature,     device,
                                     threads,   handle_signals, max_iterations, burton_miller};
           })
      .def_rw("trial", &bem::Options::trial)
      .def_rw("test", &bem::Options::test)
      .def_rw("body_force", &bem::Options::body_force);
  nb::enum_<bem::Quantity>(module, "Quantity")
      .value("potential", bem::Quantity::potential)
      .value("gradient", bem::Quantity::gradient)
      .value("stress", bem::Quantity::stress)
      .value("magnetic", bem::Quantity::magnetic);
  nb::class_<BoundOperator>(module, "Operator")
      .def("shape", &BoundOperator::shape)
      .def("is_complex", &BoundOperator::is_complex)
      .def("apply", &BoundOperator::apply)
      .def("check_dense", &BoundOperator::check_dense)
      .def("dense", &BoundOperator::dense)
      .def("stats", &BoundOperator::stats);
  module.def("single_layer", &on_surface<&bem::single_layer>);
  module.def("double_layer", &on_surface<&bem::double_layer>);
  module.def("adjoint_double_layer", &on_surface<&bem::adjoint_double_layer>);
  module.def("hypersingular", &on_surface<&bem::hypersingular>);
  module.def("single_layer_potential", &at_points<&bem::single_layer_potential>);
  module.def("double_layer_potential", &at_points<&bem::double_layer_potential>);
  module.def("single_layer_far_field", &far_away<&bem::single_layer_far_field>);
  module.def("double_layer_far_field", &far_away<&bem::double_layer_far_field>);
  module.def("current_edges", &current_edges);
  module.def("mass_matrix", [](const Mesh& mesh, const bem::Options& options) {
    return BoundOperator(made_without_gil([&] { return bem::mass_matrix(mesh, options); }));
  });
}

}  // namespace farfield::python
