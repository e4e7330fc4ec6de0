#include "plan.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "arrays.hpp"
#include "farfield/plan.hpp"
#include "interpreter.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

std::optional<Array> array_or_none(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional<Array>(object);
}

/// Calls `sum(set, part)` for each real sum that the charges hold.
template <class Sum>
void for_each_sum(const Array& charges, const Sum& sum) {
  const bool sets = charges.rank() == 2;
  for (int set = 0; set < (sets ? static_cast<int>(charges.extent(0)) : 1); ++set) {
    try {
      for (int part = 0; part < charges.parts(); ++part) sum(sets ? set : Array::whole, part);
    } catch (const std::invalid_argument& error) {
      std::string message = error.what();
      const std::string name = "charges[";
      if (!sets || !message.starts_with(name)) throw;
      throw std::invalid_argument(message.insert(name.size(), std::to_string(set) + ", "));
    }
  }
}

/// Where one real sum writes a quantity: the result itself, or for a complex result a stand-in.
template <class T>
class Destination {
 public:
  Destination(const std::optional<Array>& result, std::size_t size) : result_(result), size_(size) {
    if (result && result->parts() == 2) stand_in_ = allocate(size * sizeof(T), result->gpu());
  }

  [[nodiscard]] std::span<T> span(int set) const {
    if (!result_) return {};
    return {static_cast<T*>(stand_in_ ? stand_in_.get() : result_->address(set, 0)), size_};
  }

  void deliver(int set, int part) const {
    if (!result_ || !stand_in_) return;
    const Element element = std::same_as<T, float> ? Element::float32 : Element::float64;
    convert({stand_in_.get(), element, {size_, 1}, {1, 1}}, static_cast<T*>(result_->address(set, part)), 2,
            result_->gpu());
  }

 private:
  const std::optional<Array>& result_;
  std::size_t size_;
  std::shared_ptr<void> stand_in_;
};

class BoundPlan {
 public:
  explicit BoundPlan(Plan plan) : plan_(std::move(plan)) {}

  void set_points(nb::handle source_object, nb::handle target_object) {
    const Array sources(source_object);
    const std::optional<Array> targets = array_or_none(target_object);
    run([&] {
      // A view may stand for more points than could be copied.
      plan_.check_counts(sources.extent(0), targets ? std::optional(targets->extent(0)) : std::nullopt);
      const Packed packed = targets ? targets->pack() : Packed{};
      plan_.set_points(sources.pack().numbers, targets ? std::optional(packed.numbers) : std::nullopt);
    });
  }

  void evaluate(nb::handle charge_object, nb::handle potential_object, nb::handle gradient_object) {
    const Array charges(charge_object);
    const std::optional<Array> potential(potential_object);
    const std::optional<Array> gradient = array_or_none(gradient_object);
    run([&] {
      if (potential->single()) {
        evaluate_in<float>(charges, potential, gradient);
      } else {
        evaluate_in<double>(charges, potential, gradient);
      }
    });
  }

  double check(nb::handle charge_object, nb::handle potential_object, nb::handle gradient_object,
               std::size_t samples) {
    const Array charges(charge_object);
    const Array potential(potential_object);
    const std::optional<Array> gradient = array_or_none(gradient_object);
    double worst = 0;
    run([&] {
      for_each_sum(charges, [&](int set, int part) {
        const Packed potentials = potential.pack(set, part);
        const Packed gradients = gradient ? gradient->pack(set, part) : Packed{};
        const FieldNumbers field{potentials.numbers, gradients.numbers};
        worst = std::max(worst, plan_.check(field, charges.pack(set, part).numbers, samples));
      });
    });
    return worst;
  }

  BoundPlan potential_plan(bool adjoint) {
    std::optional<Plan> made;
    run([&] { made = adjoint ? plan_.adjoint() : plan_.as_operator(); });
    return BoundPlan(std::move(made).value());  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// The package's lock keeps other threads out, but not a signal handler on this one.
  [[nodiscard]] const Plan& idle() const {
    if (running_) throw std::runtime_error("the plan is in the middle of another call");
    return plan_;
  }

 private:
  void run(const std::function<void()>& call) {
    static_cast<void>(idle());
    running_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> reset(&running_, [](bool* flag) { *flag = false; });
    without_gil(call);
  }

  template <class T>
  void evaluate_in(const Array& charges, const std::optional<Array>& potential,
                   const std::optional<Array>& gradient) {
    const Destination<T> potentials(potential, plan_.target_count());
    const Destination<T> gradients(gradient, 3 * plan_.target_count());
    for_each_sum(charges, [&](int set, int part) {
      plan_.evaluate(charges.pack(set, part).numbers,
                     FieldView<T>{potentials.span(set), gradients.span(set)});
      potentials.deliver(set, part);
      gradients.deliver(set, part);
    });
  }

  Plan plan_;
  bool running_ = false;
};

nb::dict stats_of(const BoundPlan& plan) {
  const Stats stats = plan.idle().stats();
  nb::dict seconds;
  for (const Phase& phase : stats.seconds) seconds[phase.name.c_str()] = phase.seconds;
  return nb::cast<nb::dict>(nb::dict().type()(
      "device"_a = stats.device, "instruction_set"_a = stats.instruction_set, "method"_a = stats.method,
      "precision"_a = stats.precision, "threads"_a = stats.threads, "degree"_a = stats.degree,
      "passes"_a = stats.passes, "levels"_a = stats.levels, "boxes"_a = stats.boxes,
      "leaves"_a = stats.leaves, "bytes"_a = stats.bytes, "seconds"_a = seconds, "pairs"_a = stats.pairs,
      "translation_flops"_a = stats.translation_flops));
}

nb::tuple estimate_of(const BoundPlan& plan, std::size_t sources, std::optional<std::size_t> targets) {
  const Estimate estimate = plan.idle().estimate(sources, targets);
  return nb::make_tuple(estimate.device, estimate.method, estimate.bytes);
}

}  // namespace

void bind_plan(nb::module_& module) {
  nb::class_<BoundPlan>(module, "Plan")
      .def("__init__",
           [](BoundPlan* self, bool gradient, double tolerance, const std::string& method,
              const std::string& device, int threads) {
             new (self) BoundPlan(
                 Plan(Laplace{}, {gradient, false, tolerance, method, device, threads, handle_signals}));
           })
      .def("set_points", &BoundPlan::set_points, "sources"_a, "targets"_a.none())
      .def("evaluate", &BoundPlan::evaluate, "charges"_a, "potential"_a, "gradient"_a.none())
      .def("check", &BoundPlan::check, "charges"_a, "potential"_a, "gradient"_a.none(), "samples"_a)
      .def("potential_plan", &BoundPlan::potential_plan, "adjoint"_a)
      .def("stats", &stats_of)
      .def("estimate", &estimate_of, "sources"_a, "targets"_a.none())
      .def("counts", [](const BoundPlan& self) -> nb::object {
        const Plan& plan = self.idle();
        if (!plan.has_points()) return nb::none();
        return nb::make_tuple(plan.source_count(), plan.target_count());
      });
}

}  // namespace farfield::python
