// The plan: hands the caller's checked arguments to the engine of the right device.
#include "farfield/plan.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "fmm/arguments.hpp"
#include "fmm/gpus.hpp"
#include "fmm/placement.hpp"
#include "fmm/refusals.hpp"
#include "kernels/standard_arithmetic.hpp"

namespace farfield {

class Plan::State {
 public:
  State(const Kernel& its_kernel, const Options& given)
      : kernel(its_kernel),
        options(given),
        job_(checked_job(kernel, given)),
        named_(named_place(given.device)) {}

  [[nodiscard]] Place place_for(const Size& size, int gpu_with_points) const {
    if (named_) return *named_;
    // On the CPU the sum would not follow the work in the caller's stream.
    if (options.stream != nullptr && gpu_with_points < 0) return usable_gpu_place(current_gpu());
    const Place place = automatic_place(size, gpu_with_points);
    const bool fits = gpu_with_points >= 0 || estimate(size, place, true).bytes <= place.memory();
    return fits ? place : fastest_cpu_place();
  }

  [[nodiscard]] Estimate estimate(const Size& size, const Place& place, bool arrays_on_host) const {
    return {
        place.name(), name_of(method_for(job_, size, place.backend->tuning)),
        bytes_on(place, size, {job_.order, false, is_complex(kernel) ? 2 : 1, 1, family()}, arrays_on_host)};
  }

  void check_room(const Size& size, const Place& place, bool arrays_on_host) const {
    check_bytes(estimate(size, place, arrays_on_host).bytes, place);
  }

  void set_points(Numbers sources, const std::optional<Numbers>& targets) {
    const Size size = size_of(sources, targets);
    const Place place = checked_place(size, sources, targets);
    guarded(size, place, [&] {
      if (engine_ && place == place_) return engine_->set_points(sources, targets);
      auto engine =
          place.backend->make_engine(job_, {place.gpu, threads(), options.stop_requested, options.stream});
      engine->set_points(sources, targets);
      engine_ = std::move(engine);
      place_ = place;
    });
  }

  void evaluate(const Strengths& strengths, const FieldNumbers& field) {
    const Size size = required_size();
    check_sum(strengths, field, size);
    if (strengths.sets > 0) guarded(size, place_, [&] { engine_->evaluate(strengths, field); });
  }

  void step(Numbers sources, const std::optional<Numbers>& targets, const Strengths& strengths,
            const FieldNumbers& field) {
    const Size size = size_of(sources, targets);
    if (!engine_ || checked_place(size, sources, targets) != place_ || strengths.sets == 0) {
      set_points(sources, targets);
      return evaluate(strengths, field);
    }
    check_sum(strengths, field, size);
    guarded(size, place_, [&] { engine_->step(sources, targets, strengths, field); });
  }

  double check(const FieldNumbers& field, const Strengths& strengths, std::size_t samples) {
    const Size size = required_size();
    check_arrays(strengths, field, size);
    if (samples == 0) refuse("samples is 0; the check needs at least one");
    double error = 0;
    guarded(size, place_, [&] {
      if (strengths.sets > 0)
        error = engine_->check(field, strengths, static_cast<int>(std::min(samples, max_points)));
    });
    return error;
  }

  /// The kernel is symmetric, so the adjoint conjugates it, and exchanges sources and targets.
  [[nodiscard]] Plan derived_plan(bool adjoint, bool gradient) const {
    const Size size = required_size();
    Options plain = options;
    plain.gradient = gradient;
    plain.hessian = false;
    if (!named_) plain.device = place_.name();
    Plan plan(adjoint ? conjugate_of(kernel) : kernel, plain);
    guarded(size, place_, [&] {
      const std::vector<double> sources = engine_->positions(adjoint);
      if (size.separate) {
        plan.set_points(sources, engine_->positions(!adjoint));
      } else {
        plan.set_points(sources);
      }
    });
    return plan;
  }

  [[nodiscard]] Stats stats() const {
    if (!engine_) return {};
    Stats stats = engine_->stats();
    stats.device = place_.name();
    stats.instruction_set = place_.instruction_set;
    stats.threads = threads();
    return stats;
  }

  [[nodiscard]] std::optional<Size> size() const { return engine_ ? engine_->size() : std::nullopt; }

  [[nodiscard]] Size required_size() const {
    const std::optional<Size> size = this->size();
    if (!size) refuse("the plan has no points; call set_points first");
    return *size;
  }

  [[nodiscard]] Family family() const { return job_.kernel.family; }

  const Kernel kernel;
  const Options options;

 private:
  [[nodiscard]] int threads() const { return options.threads > 0 ? options.threads : default_threads_; }

  static void check_reach(const Place& place, const char* name, Numbers array) {
    if (array.size == 0) return;
    if (array.data == nullptr) refuse("{} is a null pointer", name);
    if (const int gpu = place.gpu < 0 ? gpu_of(array.data) : -1; gpu >= 0) {
      refuse(
          R"({0} is in the memory of cuda:{1}, but the plan runs on the CPU; set the device to "cuda:{1}")",
          name, gpu);
    }
  }

  static void check_bytes(std::size_t bytes, const Place& place) {
    if (bytes <= place.memory()) return;
    throw MemoryError(
        fmt::format("the sum needs {} bytes, and {} has {}", bytes, place.name(), place.memory()), bytes);
  }

  [[nodiscard]] std::size_t bytes_on(const Place& place, const Size& size, const Layout& layout,
                                     bool arrays_on_host) const {
    // A GPU holds a copy of the caller's positions, whose room the strengths then take, and of the results.
    const std::size_t results = (job_.order == 2 ? 13 : layout.outputs()) * layout.channels();
    const std::size_t copies =
        24 * size.sources + 8 * std::max<std::size_t>(results, size.separate ? 4 : 0) * size.targets;
    return bytes_for(job_, layout, size, place.backend->tuning) +
           (place.gpu >= 0 && arrays_on_host ? copies : 0);
  }

  [[nodiscard]] Place checked_place(const Size& size, Numbers sources,
                                    const std::optional<Numbers>& targets) const {
    const Numbers other = targets.value_or(Numbers{});
    const int gpu_with_points = std::max(gpu_of(sources.data), gpu_of(other.data));
    const Place place = place_for(size, gpu_with_points);
    check_reach(place, "sources", sources);
    check_reach(place, "targets", other);
    check_room(size, place, gpu_with_points < 0);
    return place;
  }

  void check_arrays(const Strengths& strengths, const FieldNumbers& field, const Size& size) const {
    check_strengths(strengths, family(), size);
    check_field(field, options, family(), strengths.sets, size);
    if (!field[0].complex && (is_complex(kernel) || strengths.charges.complex || strengths.dipoles.complex ||
                              strengths.stresslets.complex))
      refuse("potential is real, but the field of {} is complex",
             is_complex(kernel) ? "this kernel" : "complex strengths");
    check_reach(place_, "charges", strengths.charges);
    check_reach(place_, "dipoles", strengths.dipoles);
    check_reach(place_, "stresslets", strengths.stresslets);
    check_reach(place_, "normals", strengths.normals);
    for (int quantity = 0; quantity < quantity_count; ++quantity)
      check_reach(place_, quantity_name(quantity, family()), field[quantity]);
  }

  void check_sum(const Strengths& strengths, const FieldNumbers& field, const Size& size) const {
    check_arrays(strengths, field, size);
    if (std::ranges::any_of(field,
                            [&](Numbers array) { return array.size > 0 && array.single != field[0].single; }))
      refuse("the field's arrays must be all in single precision or all in double");
    if (field[0].single && options.tolerance < 1e-6) {
      refuse("tolerance is {}, but single-precision results hold only 1e-6; ask for double-precision results",
             options.tolerance);
    }
    Layout layout = layout_of(job_, strengths, field);
    layout.sets = std::min(static_cast<int>(strengths.sets), sets_in_pass(layout, size));
    if (layout.input_rows() > 1) check_bytes(bytes_on(place_, size, layout, false), place_);
  }

  /// Turns the back ends' exceptions into the public ones.
  template <class Call>
  void guarded(const Size& size, const Place& place, const Call& call) const {
    const host::StandardArithmetic arithmetic;
    try {
      call();
    } catch (const Stopped&) {
      throw Interrupted();
    } catch (const std::bad_alloc&) {
      const std::size_t bytes = estimate(size, place, true).bytes;
      throw MemoryError(
          fmt::format("{} ran out of memory; the sum needs about {} bytes", place.name(), bytes), bytes);
    }
  }

  Job job_;
  std::optional<Place> named_;
  int default_threads_ = omp_get_max_threads();
  Place place_;
  std::unique_ptr<Engine> engine_;
};

Plan::Plan(const Kernel& kernel, const Options& options) : state_(std::make_unique<State>(kernel, options)) {}
Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

Plan& Plan::set_points(Numbers sources, std::optional<Numbers> targets) {
  state_->set_points(sources, targets);
  return *this;
}

std::size_t Plan::checked_count(const Strengths& strengths) const {
  const Size size = state_->required_size();
  check_strengths(strengths, state_->family(), size);
  return strengths.sets * size.targets;
}

void Plan::evaluate_into(const Strengths& strengths, const FieldNumbers& field) {
  state_->evaluate(strengths, field);
}

void Plan::step_into(Numbers sources, const Strengths& strengths, const FieldNumbers& field,
                     const std::optional<Numbers>& targets) {
  state_->step(sources, targets, strengths, field);
}

double Plan::check_numbers(const FieldNumbers& field, const Strengths& strengths, std::size_t samples) {
  return state_->check(field, strengths, samples);
}

Plan Plan::as_operator() const { return state_->derived_plan(false, false); }
Plan Plan::adjoint(bool gradient) const { return state_->derived_plan(true, gradient); }

Stats Plan::stats() const { return state_->stats(); }

Estimate Plan::estimate(std::size_t sources, std::optional<std::size_t> targets) const {
  const Size size = checked_size(sources, targets);
  return state_->estimate(size, state_->place_for(size, -1), true);
}

void Plan::check_counts(std::size_t sources, std::optional<std::size_t> targets) const {
  const Size size = checked_size(sources, targets);
  state_->check_room(size, state_->place_for(size, -1), false);
}

const Kernel& Plan::kernel() const { return state_->kernel; }
const Options& Plan::options() const { return state_->options; }
bool Plan::has_points() const { return state_->size().has_value(); }
std::size_t Plan::source_count() const { return state_->size().value_or(Size{}).sources; }
std::size_t Plan::target_count() const { return state_->size().value_or(Size{}).targets; }

}  // namespace farfield
