#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bem.hpp"
#include "farfield/bem.hpp"
#include "interpreter.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using bem::Complex;
using bem::Solution;

std::vector<Complex> numbers_in(nb::handle array) {
  const auto numbers = nb::cast<Complexes>(array);
  return {numbers.data(), numbers.data() + numbers.size()};
}

/// The library copies its callbacks without the GIL, so they only borrow their Python objects. The arguments
/// of the call keep those alive.
bem::Values values_of(nb::handle given) {
  if (PyComplex_Check(given.ptr())) return nb::cast<Complex>(given);
  if (PyCallable_Check(given.ptr()) == 0) return numbers_in(given);
  return [given](std::span<const Point> points) {
    std::vector<Complex> numbers;
    with_gil([&] {
      std::vector<double> coordinates(points.front().data(), points.front().data() + 3 * points.size());
      numbers = numbers_in(call_back(given, nb::make_tuple(to_numpy(std::move(coordinates)))));
    });
    return numbers;
  };
}

bem::Conditions conditions_of(const nb::dict& given) {
  bem::Conditions conditions;
  for (const auto& [name, terms] : given)
    conditions[nb::cast<std::string>(name)] = {values_of(terms[0]), values_of(terms[1]), values_of(terms[2]),
                                               nb::cast<bool>(terms[3])};
  return conditions;
}

bem::Options reporting_to(nb::handle progress, bem::Options options) {
  if (progress.is_none()) return options;
  options.progress = [progress](const bem::Progress& step) {
    with_gil([&] { call_back(progress, nb::make_tuple(step.stage, step.iteration, step.residual)); });
  };
  return options;
}

bem::Side side_of(bool interior) { return interior ? bem::Side::interior : bem::Side::exterior; }

void check_solve(const Kernel& kernel, const Mesh& mesh, const nb::dict& given, bool interior,
                 const std::vector<bem::Incident>& incidents, const bem::Options& options) {
  const bem::Conditions conditions = conditions_of(given);
  without_gil([&] {
    static_cast<void>(outline_solve(kernel, mesh, conditions, side_of(interior), incidents, options));
  });
}

/// One solution for each incident field, or one without any.
std::vector<Solution> solve(const Kernel& kernel, const Mesh& mesh, const nb::dict& given, bool interior,
                            const std::vector<bem::Incident>& incidents, const bem::Options& plain,
                            nb::handle progress) {
  const bem::Conditions conditions = conditions_of(given);
  const bem::Options options = reporting_to(progress, plain);
  return made_without_gil([&] {
    return incidents.empty()
               ? std::vector{bem::solve(kernel, mesh, conditions, side_of(interior), {}, options)}
               : solve_each(kernel, mesh, conditions, side_of(interior), incidents, options);
  });
}

nb::tuple capacitance(const Mesh& mesh, const std::vector<std::string>& conductors, const nb::dict& media,
                      const bem::Options& plain, nb::handle progress) {
  bem::Dielectrics dielectrics;
  for (const auto& [name, both] : media)
    dielectrics[nb::cast<std::string>(name)] = {nb::cast<double>(both[0]), nb::cast<double>(both[1])};
  const bem::Options options = reporting_to(progress, plain);
  bem::Capacitance found =
      made_without_gil([&] { return bem::capacitance(mesh, conductors, dielectrics, options); });
  return nb::make_tuple(found.names, to_numpy(std::move(found.matrix)),
                        to_numpy(std::move(found.charge_density)), to_numpy(std::move(found.potential)),
                        found.iterations, found.residual, dict_of(found.stats));
}

auto monostatic(const Kernel& kernel, const Mesh& mesh, const std::vector<bem::PlaneWave>& waves,
                const bem::Options& plain, nb::handle progress) {
  const bem::Options options = reporting_to(progress, plain);
  return to_numpy(made_without_gil([&] { return bem::monostatic(kernel, mesh, waves, options); }));
}

void bind_solution(nb::module_& module) {
  nb::class_<Solution>(module, "Solution")
      .def("is_complex", &Solution::is_complex)
      .def("iterations", &Solution::iterations)
      .def("residual", &Solution::residual)
      .def("stats", [](const Solution& self) { return dict_of(self.stats()); })
      .def("value", [](const Solution& self) { return to_numpy(self.value()); })
      .def("flux", [](const Solution& self) { return to_numpy(self.flux()); })
      .def("vertex_value", [](const Solution& self) { return to_numpy(self.vertex_value()); })
      .def("force", &Solution::force)
      .def("torque", &Solution::torque)
      .def("on_surface",
           [](const Solution& self, bem::Quantity quantity) {
             return to_numpy(made_without_gil([&] { return self.on_surface(quantity); }));
           })
      .def("at",
           [](const Solution& self, const Triples<double>& points, bem::Quantity quantity) {
             return to_numpy(
                 made_without_gil([&] { return self.at(rows_of(points), quantity, handle_signals); }));
           })
      .def("cross_section",
           [](const Solution& self, const Triples<double>& directions) {
             return to_numpy(
                 made_without_gil([&] { return self.cross_section(rows_of(directions), handle_signals); }));
           })
      .def("far_field",
           [](const Solution& self, const Triples<double>& directions) {
             return to_numpy(
                 made_without_gil([&] { return self.far_field(rows_of(directions), handle_signals); }));
           })
      .def("save", [](const Solution& self, const std::filesystem::path& path) {
        without_gil([&] { self.save(path); });
      });
}

}  // namespace

void bind_bem_solvers(nb::module_& module) {
  using Vector = std::array<Complex, 3>;
  nb::class_<bem::PlaneWave>(module, "PlaneWave").def(nb::init<Point, Vector>());
  nb::class_<bem::PointSource>(module, "PointSource").def(nb::init<Point, Vector>());
  nb::class_<bem::UniformField>(module, "UniformField").def(nb::init<Point>());
  bind_solution(module);
  const nb::arg given;
  module.def("check_solve", &check_solve);
  module.def("solve", &solve, given, given, given, given, given, given, nb::arg().none());
  module.def("monostatic", &monostatic, given, given, given, given, nb::arg().none());
  module.def("radar_wave", [](double theta, double phi, bool vertical) {
    const bem::PlaneWave wave =
        radar_wave(theta, phi, vertical ? bem::Polarization::vertical : bem::Polarization::horizontal);
    return nb::make_tuple(wave.direction, wave.polarization);
  });
  module.def("von_mises", [](const Complexes& stresses) {
    return to_numpy(bem::von_mises({stresses.data(), stresses.size()}));
  });
  module.def("capacitance", &capacitance, given, given, given, given, nb::arg().none());
}

}  // namespace farfield::python
