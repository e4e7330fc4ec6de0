#include "nbody.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "arrays.hpp"
#include "farfield/nbody.hpp"
#include "interpreter.hpp"
#include "plan.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using nbody::Simulation;

template <class Make>
nb::tuple made_particles(const Make& make) {
  Particles particles = made_without_gil(make);
  return nb::make_tuple(to_numpy(std::move(particles.positions)), to_numpy(std::move(particles.charges)),
                        to_numpy(std::move(particles.velocities)), to_numpy(std::move(particles.softening)),
                        particles.single, particles.format,
                        nb::bytes(particles.columns.data(), particles.columns.size()),
                        to_numpy(std::move(particles.potential)), particles.time, particles.families);
}

using HostDoubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

void write_particle_file(const std::filesystem::path& path, const std::array<HostDoubles, 5>& arrays,
                         double time, const std::array<std::size_t, 3>& families) {
  const auto copied = [&](int index) {
    return std::vector(arrays[index].data(), arrays[index].data() + arrays[index].size());
  };
  without_gil([&] {
    write_particles(path, {.positions = copied(0),
                           .charges = copied(1),
                           .velocities = copied(2),
                           .softening = copied(3),
                           .potential = copied(4),
                           .time = time,
                           .families = families});
  });
}

struct BoundSimulation {
  Simulation simulation;
  OneCallAtATime calls{"simulation"};

  template <auto Method, class... Arguments>
  auto call(Arguments... arguments) {
    decltype((simulation.*Method)(arguments...)) result{};
    calls.run([&] { result = (simulation.*Method)(arguments...); });
    return result;
  }

  template <auto Method>
  nb::ndarray<nb::numpy, double> array() {
    return to_numpy(call<Method>());
  }
};

void make_simulation(BoundSimulation* self, const nb::tuple& bodies, const Gravity& kernel, double tolerance,
                     const std::string& method, const std::string& device, int threads, double time) {
  const Array arrays[] = {Array(bodies[0]), Array(bodies[1]), Array(bodies[2])};
  const nbody::Options options{tolerance, method, device, threads, handle_signals, time};
  new (self) BoundSimulation{made_without_gil([&] {
    // A view may stand for more bodies than could be copied.
    Plan(kernel, {.device = device}).check_counts(arrays[0].rows());
    return Simulation(arrays[0].pack().numbers, arrays[1].pack().numbers, arrays[2].pack().numbers, kernel,
                      options);
  })};
}

nb::tuple totals_of(BoundSimulation& self) {
  const auto [energy, momentum, angular_momentum] = self.call<&Simulation::totals>();
  return nb::make_tuple(energy.kinetic, energy.potential, energy.total, momentum, angular_momentum);
}

void bind_simulation(nb::module_& module) {
  nb::class_<BoundSimulation>(module, "Simulation")
      .def("__init__", make_simulation)
      .def_static("load",
                  [](const std::filesystem::path& path, const std::string& device, int threads) {
                    return BoundSimulation{made_without_gil(
                        [&] { return Simulation::load(path, {device, threads, handle_signals}); })};
                  })
      .def("save",
           [](BoundSimulation& self, const std::filesystem::path& path) {
             self.calls.run([&] { self.simulation.save(path); });
           })
      .def("step", [](BoundSimulation& self, double dt,
                      std::uint64_t steps) { self.calls.run([&] { self.simulation.step(dt, steps); }); })
      .def("suggested_dt", &BoundSimulation::call<&Simulation::suggested_dt>)
      .def("positions", &BoundSimulation::array<&Simulation::positions>)
      .def("velocities", &BoundSimulation::array<&Simulation::velocities>)
      .def("accelerations", &BoundSimulation::array<&Simulation::accelerations>)
      .def("potentials", &BoundSimulation::array<&Simulation::potentials>)
      .def("masses", &BoundSimulation::array<&Simulation::masses>)
      .def("totals", totals_of)
      .def("stats", [](BoundSimulation& self) { return dict_of(self.call<&Simulation::stats>()); })
      .def("time", [](const BoundSimulation& self) { return self.simulation.time(); })
      .def("steps", [](const BoundSimulation& self) { return self.simulation.steps(); })
      .def("size", [](const BoundSimulation& self) { return self.simulation.size(); })
      .def("kernel", [](const BoundSimulation& self) {
        const Gravity& kernel = self.simulation.kernel();
        return nb::make_tuple(kernel.softening, name_of(kernel.shape), kernel.G);
      });
}

}  // namespace

void bind_nbody(nb::module_& module) {
  using nbody::Cluster;
  bind_simulation(module);
  nb::class_<Cluster>(module, "Cluster").def(nb::init<std::size_t, double, double, double, std::uint64_t>());
  module.def("plummer",
             [](const Cluster& cluster) { return made_particles([&] { return plummer(cluster); }); });
  module.def("cold_collapse", [](const Cluster& cluster, double virial_ratio) {
    return made_particles([&] { return cold_collapse(cluster, virial_ratio); });
  });
  module.def(
      "collision", [](const Cluster& cluster, double separation, double pericentre, double mass_ratio) {
        return made_particles([&] { return collision(cluster, {separation, pericentre, mass_ratio}); });
      });
  module.def("read_particles", [](const std::filesystem::path& path, int threads) {
    return made_particles([&] { return read_particles(path, threads, handle_signals); });
  });
  module.def("write_particles", write_particle_file);
}

}  // namespace farfield::python
