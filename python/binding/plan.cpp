#include "plan.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include <utility>

#include "arrays.hpp"
#include "farfield/plan.hpp"
#include "interpreter.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// The package's tuple of charges, dipoles, the number of sets, stresslets and normals.
class StrengthArrays {
 public:
  explicit StrengthArrays(const nb::tuple& strengths)
      : charges_(strengths[0]),
        dipoles_(strengths[1]),
        stresslets_(strengths[3]),
        normals_(strengths[4]),
        sets_(nb::cast<std::size_t>(strengths[2])) {}

  /// The result points into this object.
  [[nodiscard]] Strengths pack() {
    packed_ = {charges_.pack(), dipoles_.pack(), stresslets_.pack(), normals_.pack()};
    Strengths strengths(packed_[0].numbers, packed_[1].numbers, sets_);
    strengths.stresslets = packed_[2].numbers;
    strengths.normals = packed_[3].numbers;
    return strengths;
  }

 private:
  Array charges_;
  Array dipoles_;
  Array stresslets_;
  Array normals_;
  std::size_t sets_;
  std::array<Packed, 4> packed_;
};

class PointArrays {
 public:
  PointArrays(nb::handle sources, nb::handle targets) : sources_(sources), targets_(targets) {}

  /// The sources, and any targets. They point into this object.
  [[nodiscard]] std::pair<Numbers, std::optional<Numbers>> pack(const Plan& plan) {
    // A view may stand for more points than could be copied.
    plan.check_counts(sources_.rows(), targets_.given() ? std::optional(targets_.rows()) : std::nullopt);
    packed_ = {sources_.pack(), targets_.pack()};
    return {packed_[0].numbers, targets_.given() ? std::optional(packed_[1].numbers) : std::nullopt};
  }

 private:
  Array sources_;
  Array targets_;
  std::array<Packed, 2> packed_;
};

class BoundPlan {
 public:
  explicit BoundPlan(Plan plan) : plan_(std::move(plan)) {}

  void set_points(nb::handle sources, nb::handle targets) {
    PointArrays points(sources, targets);
    calls_.run([&] {
      const auto clouds = points.pack(plan_);
      plan_.set_points(clouds.first, clouds.second);
    });
  }

  void evaluate(const nb::tuple& strength_tuple, const nb::tuple& field_tuple) {
    StrengthArrays strengths(strength_tuple);
    const FieldArrays field(field_tuple);
    calls_.run([&] { plan_.evaluate_into(strengths.pack(), field.in_place()); });
  }

  void step(nb::handle sources, nb::handle targets, const nb::tuple& strength_tuple,
            const nb::tuple& field_tuple) {
    PointArrays points(sources, targets);
    StrengthArrays strengths(strength_tuple);
    const FieldArrays field(field_tuple);
    calls_.run([&] {
      const auto clouds = points.pack(plan_);
      plan_.step_into(clouds.first, strengths.pack(), field.in_place(), clouds.second);
    });
  }

  double check(const nb::tuple& strength_tuple, const nb::tuple& field_tuple, std::size_t samples) {
    StrengthArrays strengths(strength_tuple);
    const FieldArrays field(field_tuple);
    double error = 0;
    calls_.run([&] {
      const std::array packed{field.potential.pack(), field.gradient.pack(), field.hessian.pack()};
      error = plan_.check(FieldNumbers{packed[0].numbers, packed[1].numbers, packed[2].numbers},
                          strengths.pack(), samples);
    });
    return error;
  }

  BoundPlan derived(bool adjoint, bool gradient) {
    std::optional<Plan> made;
    calls_.run([&] { made = adjoint ? plan_.adjoint(gradient) : plan_.as_operator(); });
    return BoundPlan(std::move(made).value());  // NOLINT(bugprone-unchecked-optional-access)
  }

  [[nodiscard]] const Plan& idle() const {
    calls_.check_idle();
    return plan_;
  }

 private:
  Plan plan_;
  OneCallAtATime calls_{"plan"};
};

nb::tuple estimate_of(const BoundPlan& plan, std::size_t sources, std::optional<std::size_t> targets) {
  const Estimate estimate = plan.idle().estimate(sources, targets);
  return nb::make_tuple(estimate.device, estimate.method, estimate.bytes);
}

void bind_kernels(nb::module_& module) {
  nb::class_<Laplace>(module, "Laplace").def(nb::init<>());
  nb::class_<Helmholtz>(module, "Helmholtz").def(nb::init<std::complex<double>>());
  nb::class_<Yukawa>(module, "Yukawa").def(nb::init<double>());
  nb::class_<Stokes>(module, "Stokes").def(nb::init<double>());
  nb::class_<Kelvin>(module, "Kelvin").def(nb::init<double, double>());
  nb::class_<Maxwell>(module, "Maxwell").def(nb::init<std::complex<double>>());
  nb::class_<Gravity>(module, "Gravity")
      .def("__init__", [](Gravity* kernel, double softening, const std::string& shape, double constant) {
        new (kernel) Gravity{softening, softening_shape(shape), constant};
      });
  module.def("is_complex", &is_complex);
  module.def("check_kernel", [](const Kernel& kernel) { const Plan plan(kernel); });
}

}  // namespace

nb::dict dict_of(const std::vector<Phase>& phases) {
  nb::dict seconds;
  for (const Phase& phase : phases) seconds[phase.name.c_str()] = phase.seconds;
  return seconds;
}

nb::dict dict_of(const Stats& stats) {
  return nb::cast<nb::dict>(nb::dict().type()(
      "device"_a = stats.device, "instruction_set"_a = stats.instruction_set, "method"_a = stats.method,
      "precision"_a = stats.precision, "threads"_a = stats.threads, "degree"_a = stats.degree,
      "passes"_a = stats.passes, "levels"_a = stats.levels, "boxes"_a = stats.boxes,
      "leaves"_a = stats.leaves, "bytes"_a = stats.bytes, "seconds"_a = dict_of(stats.seconds),
      "pairs"_a = stats.pairs, "translation_flops"_a = stats.translation_flops));
}

void bind_plan(nb::module_& module) {
  bind_kernels(module);
  nb::class_<BoundPlan>(module, "Plan")
      .def("__init__",
           [](BoundPlan* self, const Kernel& kernel, bool gradient, bool hessian, double tolerance,
              const std::string& method, const std::string& device, int threads, std::size_t usual_sets,
              std::size_t usual_sums, bool normwise) {
             new (self) BoundPlan(Plan(kernel, {gradient,
                                                hessian,
                                                tolerance,
                                                method,
                                                device,
                                                threads,
                                                handle_signals,
                                                {},
                                                nullptr,
                                                usual_sets,
                                                usual_sums,
                                                normwise}));
           })
      .def("set_points", &BoundPlan::set_points, "sources"_a, "targets"_a.none())
      .def("evaluate", &BoundPlan::evaluate, "strengths"_a, "field"_a)
      .def("step", &BoundPlan::step, "sources"_a, "targets"_a.none(), "strengths"_a, "field"_a)
      .def("check", &BoundPlan::check, "strengths"_a, "field"_a, "samples"_a)
      .def("derived", &BoundPlan::derived, "adjoint"_a, "gradient"_a)
      .def("stats", [](const BoundPlan& self) { return dict_of(self.idle().stats()); })
      .def("estimate", &estimate_of, "sources"_a, "targets"_a.none())
      .def("counts", [](const BoundPlan& self) -> nb::object {
        const Plan& plan = self.idle();
        if (!plan.has_points()) return nb::none();
        return nb::make_tuple(plan.source_count(), plan.target_count());
      });
}

}  // namespace farfield::python
