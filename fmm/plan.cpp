// The plan: checks the caller's arguments, and hands them to the engine of the right device.
#include "farfield/plan.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>

#include "fmm/gpus.hpp"
#include "fmm/operators/operators.hpp"
#include "fmm/placement.hpp"
#include "kernels/standard_arithmetic.hpp"

namespace farfield {
namespace {

/// Far more than any machine has.
constexpr int max_threads = 4096;

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::invalid_argument(fmt::format(format, std::forward<Arguments>(arguments)...));
}

Job checked_job(const Options& options) {
  if (std::isnan(options.tolerance) || options.tolerance < 1e-12 || options.tolerance > 1e-1) {
    refuse("tolerance is {}; it must be from 1e-12 to 1e-1", options.tolerance);
  }
  if (options.threads < 0 || options.threads > max_threads) {
    refuse("threads is {}; it must be from 1 to {}, or 0 for the default", options.threads, max_threads);
  }
  if (options.method != "auto" && options.method != "fmm" && options.method != "direct") {
    refuse(R"(unknown method "{}"; use "fmm", "direct" or "auto")", options.method);
  }
  const Method method = options.method == "auto"  ? Method::automatic
                        : options.method == "fmm" ? Method::fmm
                                                  : Method::direct;
  const auto [degree, leaf_size] = options.overrides;
  if (degree != 0 && (degree < 2 || degree > max_degree)) {
    refuse("degree is {}; it must be from 2 to {}, or 0 to follow the tolerance", degree, max_degree);
  }
  if (leaf_size < 0) refuse("leaf_size is {}; it must be positive, or 0 for the default", leaf_size);
  return {options.gradient, options.tolerance, method, degree, leaf_size};
}

Size checked_size(std::size_t sources, std::optional<std::size_t> targets) {
  const Size size{sources, targets.value_or(sources), targets.has_value()};
  if (size.sources > max_points) refuse("sources has {} points; the limit is {}", size.sources, max_points);
  if (size.targets > max_points) refuse("targets has {} points; the limit is {}", size.targets, max_points);
  return size;
}

std::size_t point_count(const char* name, Numbers points) {
  if (points.size % 3 != 0) refuse("{} has {} numbers; it needs three for each point", name, points.size);
  return points.size / 3;
}

template <Scalar T>
Results results_of(FieldView<T> field) {
  return {field.potential.data(), field.gradient.data(), std::same_as<T, float>};
}

}  // namespace

class Plan::State {
 public:
  State(const Kernel& kernel, const Options& given)
      : options(given), kernel_(kernel), job_(checked_job(given)), named_(named_place(given.device)) {}

  [[nodiscard]] Place place_for(const Size& size, int gpu_with_points) const {
    if (named_) return *named_;
    // On the CPU the sum would not follow the work in the caller's stream.
    if (options.stream != nullptr && gpu_with_points < 0) return usable_gpu_place(current_gpu());
    const Place place = automatic_place(size, gpu_with_points);
    const bool fits = gpu_with_points >= 0 || estimate(size, place, true).bytes <= place.memory();
    return fits ? place : fastest_cpu_place();
  }

  [[nodiscard]] Estimate estimate(const Size& size, const Place& place, bool arrays_on_host) const {
    const Tuning& tuning = place.backend->tuning;
    // A GPU holds a copy of the caller's positions and results.
    const std::size_t copies =
        24 * size.sources + (options.gradient || size.separate ? 24 : 0) * size.targets + 8 * size.targets;
    return {place.name(), method_for(job_, size, tuning) == Method::fmm ? "fmm" : "direct",
            bytes_for(job_, size, tuning) + (place.gpu >= 0 && arrays_on_host ? copies : 0)};
  }

  void check_room(const Size& size, const Place& place, bool arrays_on_host) const {
    if (const std::size_t bytes = estimate(size, place, arrays_on_host).bytes; bytes > place.memory()) {
      throw MemoryError(
          fmt::format("the sum needs {} bytes, and {} has {}", bytes, place.name(), place.memory()), bytes);
    }
  }

  void set_points(Numbers sources, const std::optional<Numbers>& targets) {
    std::optional<std::size_t> target_count;
    if (targets) target_count = point_count("targets", *targets);
    const Size size = checked_size(point_count("sources", sources), target_count);
    const Numbers other = targets.value_or(Numbers{});
    const int gpu_with_points = std::max(gpu_of(sources.data), gpu_of(other.data));
    const Place place = place_for(size, gpu_with_points);
    check_reach(place, "sources", sources);
    check_reach(place, "targets", other);
    check_room(size, place, gpu_with_points < 0);
    guarded(size, place, [&] {
      if (engine_ && place == place_) return engine_->set_points(sources, targets);
      auto engine =
          place.backend->make_engine(job_, {place.gpu, threads(), options.stop_requested, options.stream});
      engine->set_points(sources, targets);
      engine_ = std::move(engine);
      place_ = place;
    });
  }

  void evaluate(Numbers charges, Numbers potential, Numbers gradient, const Results& results) {
    const Size size = check_arrays(charges, potential, gradient);
    if (results.single && options.tolerance < 1e-6) {
      refuse("tolerance is {}, but single-precision results hold only 1e-6; ask for double-precision results",
             options.tolerance);
    }
    guarded(size, place_, [&] { engine_->evaluate(charges, results); });
  }

  double check(Numbers potential, Numbers gradient, Numbers charges, std::size_t samples) {
    const Size size = check_arrays(charges, potential, gradient);
    if (samples == 0) refuse("samples is 0; the check needs at least one");
    double error = 0;
    guarded(size, place_, [&] {
      error = engine_->check(potential, gradient, charges, static_cast<int>(std::min(samples, max_points)));
    });
    return error;
  }

  /// The kernel is real and symmetric, so the adjoint only exchanges sources and targets.
  [[nodiscard]] Plan potential_plan(bool adjoint) const {
    const Size size = required_size();
    Options plain = options;
    plain.gradient = false;
    if (!named_) plain.device = place_.name();
    Plan plan(kernel_, plain);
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

  [[nodiscard]] Size required_size() const {
    const std::optional<Size> size = this->size();
    if (!size) refuse("the plan has no points; call set_points first");
    return *size;
  }

  [[nodiscard]] Size check_arrays(Numbers charges, Numbers potential, Numbers gradient) const {
    const Size size = required_size();
    if (charges.size != size.sources) {
      refuse("charges has {} numbers, but there are {} sources", charges.size, size.sources);
    }
    if (potential.size != size.targets) {
      refuse("potential has {} numbers, but there are {} targets", potential.size, size.targets);
    }
    if (!options.gradient && gradient.size > 0) {
      refuse("gradient is given, but the plan's options do not ask for it");
    }
    if (options.gradient && gradient.size != 3 * size.targets) {
      refuse("gradient has {} numbers; it needs three for each of {} targets", gradient.size, size.targets);
    }
    check_reach(place_, "charges", charges);
    check_reach(place_, "potential", potential);
    check_reach(place_, "gradient", gradient);
    return size;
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

  Kernel kernel_;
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

void Plan::evaluate(Numbers charges, FieldView<double> field) {
  state_->evaluate(charges, field.potential, field.gradient, results_of(field));
}

void Plan::evaluate(Numbers charges, FieldView<float> field) {
  state_->evaluate(charges, field.potential, field.gradient, results_of(field));
}

double Plan::check_numbers(Numbers potential, Numbers gradient, Numbers charges, std::size_t samples) {
  return state_->check(potential, gradient, charges, samples);
}

Plan Plan::as_operator() const { return state_->potential_plan(false); }
Plan Plan::adjoint() const { return state_->potential_plan(true); }

Stats Plan::stats() const { return state_->stats(); }

Estimate Plan::estimate(std::size_t sources, std::optional<std::size_t> targets) const {
  const Size size = checked_size(sources, targets);
  return state_->estimate(size, state_->place_for(size, -1), true);
}

void Plan::check_counts(std::size_t sources, std::optional<std::size_t> targets) const {
  const Size size = checked_size(sources, targets);
  state_->check_room(size, state_->place_for(size, -1), false);
}

const Options& Plan::options() const { return state_->options; }
bool Plan::has_points() const { return state_->size().has_value(); }
std::size_t Plan::source_count() const { return state_->size().value_or(Size{}).sources; }
std::size_t Plan::target_count() const { return state_->size().value_or(Size{}).targets; }

}  // namespace farfield
