// The simulation: a stepper's kicks and drifts, with plans for the forces between them.
#include <omp.h>

#include <algorithm>
#include <cmath>

#include "fmm/arguments.hpp"
#include "fmm/gpus.hpp"
#include "fmm/nbody/bodies.hpp"
#include "fmm/nbody/checkpoint.hpp"
#include "fmm/placement.hpp"
#include "kernels/arithmetic.hpp"
#include "kernels/standard_arithmetic.hpp"

namespace farfield::nbody {
namespace {

/// Enough that the set-up of the operators plays no part in the choice of method.
constexpr std::size_t usual_steps = 1000;

// Smaller values give shorter steps.
constexpr double share_of_softening = 0.025;  ///< That a body falls from rest.
constexpr double radians_in_step = 0.05;      ///< Of a circular orbit.
constexpr double share_of_distance = 0.2;     ///< From what pulls it, that a body travels.

Plan plan_for(const Gravity& kernel, const Options& options) {
  return Plan(kernel, {.gradient = true,
                       .tolerance = options.tolerance,
                       .method = options.method,
                       .device = options.device,
                       .threads = options.threads,
                       .stop_requested = options.stop_requested,
                       .usual_sums = usual_steps});
}

Place place_named(const std::string& name) { return named_place(name).value_or(fastest_cpu_place()); }

/// The options with "auto" settled. Refuses bodies that do not fit there.
Options placed(std::size_t count, const Gravity& kernel, Options options) {
  const Estimate needs = estimate(count, kernel, options);
  if (options.device == "auto") options.device = needs.device;
  const Place place = place_named(options.device);
  if (needs.bytes > place.memory()) {
    throw MemoryError(fmt::format("the simulation needs {} bytes, and {} has {}", needs.bytes, place.name(),
                                  place.memory()),
                      needs.bytes);
  }
  options.device = place.gpu < 0 ? "cpu:" + place.instruction_set : place.name();
  return options;
}

bool is_present(const std::string& device) {
  return device.starts_with("cpu:") ? std::ranges::count(instruction_sets(), device.substr(4)) > 0
                                    : std::ranges::count(devices(), device) > 0;
}

}  // namespace

class Simulation::State {
 public:
  /// The options are placed, and the bodies checked.
  State(const Gravity& its_kernel, Options given, Bodies bodies)
      : kernel(its_kernel),
        options(std::move(given)),
        default_threads(options.threads == 0),
        time{options.time},
        order(bodies) {
    if (default_threads) options.threads = omp_get_max_threads();
    const Place place = place_named(options.device);
    try {
      stepper = place.backend->make_stepper({place.gpu, options.threads}, bodies);
    } catch (const std::bad_alloc&) {
      throw MemoryError(fmt::format("{} ran out of memory for the bodies", place.name()),
                        estimate(order.size(), kernel, options).bytes);
    }
    heaviest_ = std::ranges::max_element(bodies.masses) - bodies.masses.begin();
    bodies = {};
    if (order.massive() > 0) plans.push_back(plan_for(kernel, options));
    if (order.massive() < order.size()) plans.push_back(plan_for(kernel, options));
    sum_forces(stepper->arrays().now);
  }

  void step(double dt, std::uint64_t count) {
    if (!std::isfinite(dt)) refuse("dt is {}; it must be finite", dt);
    const host::StandardArithmetic arithmetic;
    stepper->advance({}, dt);
    for (; count > 0; --count) {
      try {
        sum_forces(stepper->arrays().next);
      } catch (const std::invalid_argument& error) {
        throw std::range_error(fmt::format("a step of {} from time {} takes the bodies out of range: {}", dt,
                                           time.high, error.what()));
      }
      stepper->advance(dt, count > 1 ? std::optional(dt) : std::nullopt);
      time = host::operator+(time, dt);
      ++steps;
      suggestion_.reset();
    }
  }

  [[nodiscard]] double suggested_dt() {
    if (!suggestion_) suggestion_ = order.massive() > 0 ? find_suggestion() : HUGE_VAL;
    return *suggestion_;
  }

  [[nodiscard]] std::vector<double> download(const double* array, std::size_t width) const {
    return order.restored(stepper->download(array, width * order.size()));
  }

  const Gravity kernel;
  Options options;
  bool default_threads;
  host::DoubleDouble time;
  std::uint64_t steps = 0;
  BodyOrder order;
  std::unique_ptr<Stepper> stepper;
  std::vector<Plan> plans;  ///< For the bodies with mass, and for the tracers, where there are any.

 private:
  /// Without a softening only the tides tell a close pair from the well that it lies in. They cost a sum.
  const double* sum_tides() {
    const BodyArrays& arrays = stepper->arrays();
    const std::size_t count = order.size();
    if (!tide_plan_) {
      tides_ = allocate(9 * count * sizeof(double), place_named(options.device).gpu);
      tide_plan_.emplace(kernel, farfield::Options{.hessian = true,
                                                   .tolerance = 0.1,
                                                   .device = options.device,
                                                   .threads = options.threads,
                                                   .usual_sums = usual_steps});
    }
    const FieldView<double> field{
        {arrays.next.potential, count}, {}, {static_cast<double*>(tides_.get()), 9 * count}};
    const std::span positions(arrays.now.positions, 3 * count);
    tide_plan_->step(positions.first(3 * order.massive()), std::span(arrays.masses, order.massive()), field,
                     order.massive() < count ? std::optional<Numbers>(positions) : std::nullopt);
    return field.hessian.data();
  }

  double find_suggestion() {
    const host::StandardArithmetic arithmetic;
    const Pace pace = stepper->pace(heaviest_, kernel.softening == 0 ? sum_tides() : nullptr);
    const double passing = share_of_distance / pace.passing;
    if (kernel.softening == 0)
      return std::min(passing, radians_in_step / std::sqrt(pace.tide / std::sqrt(6)));
    // Bodies that all lie well within the softening swing through a distance of their own spread.
    const auto count = static_cast<double>(order.size());
    double variance = pace.squares / count;
    for (const double sum : pace.offsets) variance -= std::pow(sum / count, 2);
    const double length =
        variance > 0 ? std::min(kernel.softening, std::sqrt(variance) / 4) : kernel.softening;
    return std::min(passing, std::sqrt(2 * share_of_softening * length / pace.acceleration));
  }

  void sum_forces(const Placing& at) {
    const std::size_t massive = order.massive();
    const std::size_t tracers = order.size() - massive;
    const std::span sources(at.positions, 3 * massive);
    const Strengths masses = std::span(stepper->arrays().masses, massive);
    const auto field = [&](std::size_t first, std::size_t count) {
      return FieldView<double>{{at.potential + first, count}, {at.gradient + 3 * first, 3 * count}};
    };
    if (massive > 0) plans.front().step(sources, masses, field(0, massive));
    if (tracers > 0)
      plans.back().step(sources, masses, field(massive, tracers),
                        std::span(at.positions + 3 * massive, 3 * tracers));
  }

  std::size_t heaviest_ = 0;
  std::optional<double> suggestion_;
  std::shared_ptr<void> tides_;
  std::optional<Plan> tide_plan_;
};

Estimate estimate(std::size_t bodies, const Gravity& kernel, const Options& options) {
  if (!std::isfinite(options.time)) refuse("time is {}; it must be finite", options.time);
  if (bodies > max_points) refuse("there are {} bodies; the limit is {}", bodies, max_points);
  Estimate needs = plan_for(kernel, options).estimate(bodies);
  const Place place = place_named(needs.device);
  // On a GPU a plan counts its copies of the host's arrays, which here are the stepper's own.
  needs.bytes += bodies * (BodyArrays::bytes_for_body - (place.gpu >= 0 ? 7 * sizeof(double) : 0));
  if (options.device != "auto" || place.gpu < 0 || needs.bytes <= place.memory()) return needs;
  return estimate(bodies, kernel, {options.tolerance, options.method, "cpu", options.threads});
}

Simulation::Simulation(Numbers positions, Numbers velocities, Numbers masses, const Gravity& kernel,
                       const Options& options) {
  Options settled = options;
  if (const int gpu = gpu_of(positions.data); gpu >= 0 && options.device == "auto")
    settled.device = usable_gpu_place(gpu).name();
  settled = placed(count_bodies(positions, velocities, masses), kernel, settled);
  Bodies bodies = copy_bodies(positions, velocities, masses);
  check_bodies(bodies);
  state_ = std::make_unique<State>(kernel, settled, std::move(bodies));
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::step(double dt, std::uint64_t steps) { state_->step(dt, steps); }

double Simulation::suggested_dt() const { return state_->suggested_dt(); }
double Simulation::time() const { return state_->time.high; }
std::uint64_t Simulation::steps() const { return state_->steps; }
std::size_t Simulation::size() const { return state_->order.size(); }
const Gravity& Simulation::kernel() const { return state_->kernel; }
const Options& Simulation::options() const { return state_->options; }
Totals Simulation::totals() const { return state_->stepper->totals(); }

std::vector<double> Simulation::positions() const {
  return state_->download(state_->stepper->arrays().now.positions, 3);
}
std::vector<double> Simulation::velocities() const {
  return state_->download(state_->stepper->arrays().velocities, 3);
}
std::vector<double> Simulation::potentials() const {
  return state_->download(state_->stepper->arrays().now.potential, 1);
}
std::vector<double> Simulation::masses() const {
  return state_->download(state_->stepper->arrays().masses, 1);
}

std::vector<double> Simulation::accelerations() const {
  std::vector<double> numbers = state_->download(state_->stepper->arrays().now.gradient, 3);
  for (double& number : numbers) number = 0 - number;
  return numbers;
}

Particles Simulation::bodies() const {
  return {.positions = positions(),
          .charges = masses(),
          .velocities = velocities(),
          .softening = std::vector(size(), kernel().softening),
          .potential = potentials(),
          .time = time()};
}

Stats Simulation::stats() const {
  if (state_->plans.empty())
    return {.device = place_named(options().device).name(),
            .instruction_set = {},
            .method = "direct",
            .precision = "double",
            .seconds = {}};
  Stats stats = state_->plans.front().stats();
  stats.bytes += size() * BodyArrays::bytes_for_body +
                 (state_->plans.size() > 1 ? state_->plans.back().stats().bytes : 0);
  return stats;
}

void Simulation::save(const std::filesystem::path& path, std::string_view notes) const {
  Checkpoint checkpoint{{size(), steps(), kernel(), options(), std::string(notes)},
                        state_->time.low,
                        state_->default_threads,
                        {positions(), velocities(), masses()}};
  checkpoint.info.options.time = time();
  write_checkpoint(path, checkpoint);
}

Simulation Simulation::load(const std::filesystem::path& path, const LoadOptions& options) {
  Checkpoint saved = read_checkpoint(path);
  Options chosen = saved.info.options;
  chosen.stop_requested = options.stop_requested;
  if (!is_present(chosen.device)) chosen.device = "auto";
  // "auto", "cpu" and "cuda" leave the choice open, and the saved one keeps the bits.
  if (!options.device.empty() && options.device != "auto" && !chosen.device.starts_with(options.device + ':'))
    chosen.device = options.device;
  if (saved.default_threads) chosen.threads = std::min(chosen.threads, omp_get_max_threads());
  if (options.threads != 0) chosen.threads = options.threads;
  check_bodies(saved.bodies);
  auto state = std::make_unique<State>(saved.info.kernel, placed(saved.info.size, saved.info.kernel, chosen),
                                       std::move(saved.bodies));
  state->default_threads = saved.default_threads && options.threads == 0;
  state->time.low = saved.time_remainder;
  state->steps = saved.info.steps;
  return Simulation(std::move(state));
}

}  // namespace farfield::nbody
