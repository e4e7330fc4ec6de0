// `farfield._core`, which only the package calls. farfield/_core.pyi describes it.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bem.hpp"
#include "farfield/farfield.hpp"
#include "interpreter.hpp"
#include "mesh.hpp"
#include "nbody.hpp"
#include "plan.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

void write_file(const std::filesystem::path& path, const nb::tuple& field, int threads) {
  const FieldArrays arrays(field);
  ResultTable table(arrays.in_place());
  table.has_gradient = arrays.gradient.given();
  table.has_hessian = arrays.hessian.given();
  without_gil([&] { write_results(path, table, {threads, handle_signals}); });
}

nb::list device_rows() {
  nb::list rows;
  for (const DeviceInfo& device : describe_devices()) {
    rows.append(nb::make_tuple(device.name, device.description, device.bytes));
  }
  return rows;
}

void bind_module(nb::module_& module) {
  // A daemon thread may rightly hold a plan when the interpreter ends.
  nb::set_leak_warnings(false);
  translate_exceptions();
  bind_arrays(module);
  bind_mesh(module);
  bind_plan(module);
  bind_bem_operators(module);
  bind_bem_solvers(module);
  bind_nbody(module);
  module.def("write_results", &write_file, "path"_a, "field"_a, "threads"_a);
  module.def("describe_devices", &device_rows);
  module.def("why_no_gpu", &why_no_gpu);
  module.def("instruction_sets", &instruction_sets);
  module.def("version", &version);
}

}  // namespace
}  // namespace farfield::python

NB_MODULE(_core, module) { farfield::python::bind_module(module); }
