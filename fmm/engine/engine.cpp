// The engine: from the caller's points and charges to a field that meets the tolerance.
// The build compiles this file once for each back end.
#include "fmm/engine.hpp"

#include <algorithm>
#include <cmath>

#include "fmm/engine/caller_io.hpp"
#include "fmm/engine/device_array.hpp"
#include "fmm/engine/guard.hpp"
#include "fmm/engine/passes.hpp"
#include "fmm/engine/workload.hpp"
#include "kernels/laplace.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Kernel, bool Gradient>
class KernelEngine final : public Engine {
 public:
  KernelEngine(const Job& job, const DeviceSettings& settings)
      : job_(job), settings_(settings), device_(settings), io_(device_) {}

  void set_points(Numbers sources, std::optional<Numbers> targets) override {
    const Device::Scope scope(device_, "farfield set_points");
    const Size size{sources.size / 3, targets.value_or(sources).size / 3, targets.has_value()};
    log_.clear();
    log_.start(device_, "tree");
    const Clouds clouds = io_.take_points(sources, targets);
    // With the same counts no buffer moves, and the device itself holds back from bad points.
    if (!Device::runs_behind || size_ != size) io_.checked_bounds(clouds);

    const std::optional<Size> earlier = std::exchange(size_, std::nullopt);
    store_points(clouds, size);
    if (!io_.bounds().are_good()) size_ = earlier;
    measure_in(io_.checked_bounds(clouds), sum_);
    single_positions_ = sources.single && targets.value_or(sources).single;
    std::swap(points_log_, log_);
    evaluate_log_.clear();
    degree_ = passes_ = 0;
    size_ = size;
  }

  /// On a GPU, the whole call is launched before the host knows anything of the charges or the result's
  /// error. It is waited for once, unless the charges need another precision or the guard has doubts.
  void evaluate(Numbers charges, Results results) override {
    const Device::Scope scope(device_, "farfield evaluate");
    log_.clear();
    evaluate_log_.clear();
    log_.start(device_, "input");
    const SlotCharges charge_in = io_.take_charges(charges, charges_, sum_);
    sum_.field = field_.reserve(device_, int64_t{Pair::outputs} * sum_.targets.count);
    const bool ahead = Device::runs_behind && can_run_ahead(charges, results);
    if (!ahead) charges_fit_single_ = io_.checked_charges().fit_single();
    for (;;) {
      degree_ = passes_ = 0;
      tree_ != nullptr ? start_multipoles(job_, charge_in) : sum_directly();
      if (ahead) write_results(results);
      log_.finish(device_);
      if (io_.checked_charges().fit_single() == charges_fit_single_) break;
      charges_fit_single_ = !charges_fit_single_;
    }

    if (tree_ != nullptr && job_.degree == 0 && !meet_tolerance(charge_in)) sum_directly();
    if (!ahead || passes_ > 1) write_results(results);
    log_.start(device_, "output");
    io_.deliver_results();
    log_.finish(device_);
    io_.check_results(sum_, results.single, job_.tolerance);
    std::swap(evaluate_log_, log_);
    warm_ = true;
  }

  double check(Numbers potential, Numbers gradient, Numbers charges, int samples) override {
    const Device::Scope scope(device_, "farfield check");
    const SlotCharges charge_in = io_.take_charges(charges, charges_, sum_);
    io_.checked_charges();
    if (sum_.targets.count == 0) return 0;
    Probes<Kernel, Pair>& probes = guard_.probes;
    const CallerField field = io_.take_field(potential, gradient, sum_);
    probes.survey(device_, field);
    probes.start(device_, sum_, charge_in, field, samples, {Accuracy::full});
    probes.finish(device_, field);
    double worst = 0;
    for (int quantity = 0; quantity < probes.quantities; ++quantity) {
      const double size = probes.estimate(probes.sizes()[quantity], probes.all());
      worst = std::max(worst, probes.relative_error(quantity, probes.all(),
                                                    std::max(size, probes.floor(device_, quantity))));
    }
    return worst;
  }

  [[nodiscard]] std::vector<double> positions(bool of_targets) override {
    const Device::Scope scope(device_);
    return download_positions(device_, of_targets ? sum_.targets : sum_.sources);
  }

  [[nodiscard]] std::optional<Size> size() const override { return size_; }

  [[nodiscard]] Stats stats() const override {
    Stats stats;
    stats.bytes = device_.bytes;
    if (!size_) return stats;
    stats.method = tree_ != nullptr && (passes_ == 0 || degree_ > 0) ? "fmm" : "direct";
    if (passes_ > 0) stats.precision = is_single(accuracy_) ? "single" : "double";
    stats.degree = degree_;
    stats.passes = passes_;
    if (tree_ != nullptr) {
      stats.levels = tree_->status.levels;
      stats.boxes = tree_->status.boxes;
      stats.leaves = tree_->status.leaves;
    }
    const Workload work = workload();
    stats.pairs = work.pairs;
    stats.translation_flops = work.flops;
    points_log_.add_to(stats.seconds);
    evaluate_log_.add_to(stats.seconds);
    return stats;
  }

 private:
  using Pair = typename Kernel::template Pair<Gradient>;

  /// A direct sum that nobody asked for may take some seconds, but not hours.
  static constexpr double most_pairs_in_place = 1e10;

  void store_points(const Clouds& clouds, const Size& size) {
    const Bounds* bounds = io_.device_bounds();
    tree_ = nullptr;
    sum_.separate = size.separate;
    if (method_for(job_, size, tuning) == Method::fmm) {
      field_.reserve(device_, Pair::outputs * size.targets);  // Or it would grow twice.
      const TreeShape shape{leaf_size_for(job_, size, tuning), proxy_limit_for(job_, tuning)};
      tree_ = &octree_.build(device_, clouds, bounds, shape, [&] { log_.finish(device_); });
      sum_.sources = tree_->points[source_kind];
      sum_.targets = tree_->points[target_kind];
      return;
    }
    const auto copy = [&](Kind kind) {
      return copy_points(device_, clouds.of[kind], bounds, octree_.point_storage[kind]);
    };
    sum_.sources = copy(source_kind);
    sum_.targets = size.separate ? copy(target_kind) : sum_.sources;
    log_.finish(device_);
  }

  /// Not where bad charges would be refused only after long work, or where the results overwrite the charges,
  /// which the guard may need again.
  [[nodiscard]] bool can_run_ahead(Numbers charges, const Results& results) const {
    const double pairs = static_cast<double>(sum_.sources.count) * sum_.targets.count;
    const auto overlaps = [&](const void* result, std::size_t numbers) {
      const auto start = [](const void* data) { return reinterpret_cast<std::uintptr_t>(data); };
      return start(result) < start(charges.data) + charges.size * (charges.single ? 4 : 8) &&
             start(charges.data) < start(result) + numbers * (results.single ? 4 : 8);
    };
    const std::size_t targets = sum_.targets.members;
    return warm_ && (tree_ != nullptr || pairs <= tuning.pairs_between_waits) &&
           !overlaps(results.potential, targets) && !overlaps(results.gradient, Gradient ? 3 * targets : 0);
  }

  /// Quick probes can pass a result but not fail it: where the field cancels, they see their own rounding.
  [[nodiscard]] std::optional<PairPrecision> quick_precision() const {
    return passes_ == 1 ? quick_probes(job_, charges_fit_single_, tree_->status.levels, tree_->status.leaves)
                        : std::nullopt;
  }

  void start_guard(const SlotCharges& charge_in, const std::optional<PairPrecision>& quick) {
    log_.start(device_, "guard");
    guard_.start(device_, sum_, charge_in, degree_,
                 quick.value_or(PairPrecision{direct_accuracy(job_.tolerance, false)}));
  }

  void start_multipoles(const Job& aim, const SlotCharges& charge_in) {
    run_passes(widened(recipe_for(aim), charges_fit_single_, tree_->status.levels, tree_->status.widest_gap));
    if (job_.degree == 0) start_guard(charge_in, quick_precision());
  }

  /// Repeats the passes until the guard is content. Returns false where even the highest degree misses the
  /// tolerance, and a direct sum can take its place.
  bool meet_tolerance(const SlotCharges& charge_in) {
    const bool one_sign = io_.checked_charges().one_sign();
    for (Job aim = job_;; start_multipoles(aim, charge_in)) {
      log_.start(device_, "guard");
      double shortfall = guard_.shortfall(device_, sum_, one_sign, job_.tolerance);
      if (!(shortfall <= 1) && quick_precision()) {
        start_guard(charge_in, {});
        shortfall = guard_.shortfall(device_, sum_, one_sign, job_.tolerance);
      }
      // No degree mends an overflow, which is reported with the results.
      if (shortfall <= 1 || std::isinf(shortfall)) return true;
      if (degree_ == max_degree) {
        if (static_cast<double>(sum_.sources.count) * sum_.targets.count <= most_pairs_in_place) return false;
        refuse_tolerance(job_.tolerance);
      }
      // Points that defeat one degree also gain less from the next, so aim well past the shortfall.
      aim.tolerance *= std::pow(shortfall, -1.5) / 4;
    }
  }

  void write_results(const Results& results) {
    log_.start(device_, "output");
    io_.write_results(sum_, results);
  }

  void run_passes(const Recipe& recipe) {
    log_.start(device_, "operators");
    if (is_single(recipe.accuracy)) {
      Passes<Kernel, Pair, float>(device_, log_, single_storage_, *tree_, sum_, recipe, settings_).run();
    } else {
      Passes<Kernel, Pair, double>(device_, log_, double_storage_, *tree_, sum_, recipe, settings_).run();
    }
    note_pass(recipe.degree, recipe.accuracy);
  }

  void sum_directly() {
    log_.start(device_, "p2p");
    const PairPrecision precision{direct_accuracy(job_.tolerance, single_positions_ && charges_fit_single_)};
    direct_.run<Pair>(device_, sum_, precision);
    note_pass(0, precision.accuracy);
  }

  [[nodiscard]] Workload workload() const {
    if (passes_ == 0) return {};
    if (degree_ == 0) return {static_cast<double>(sum_.sources.count) * sum_.targets.count};
    Device device({settings_.ordinal, settings_.threads});  // One that no stop request interrupts.
    const Device::Scope scope(device);
    return is_single(accuracy_)
               ? count_work(device, *tree_, single_storage_.operators.latest().tables[multipole_to_local])
               : count_work(device, *tree_, double_storage_.operators.latest().tables[multipole_to_local]);
  }

  void note_pass(int degree, Accuracy accuracy) {
    degree_ = degree;
    accuracy_ = accuracy;
    ++passes_;
  }

  Job job_;
  DeviceSettings settings_;
  Device device_;  // Before everything that holds its memory.
  CallerIo<Kernel, Pair> io_;
  Octree octree_;
  DirectSum direct_;
  Guard<Kernel, Pair> guard_;
  PassStorage<float> single_storage_;
  PassStorage<double> double_storage_;
  Buffer<double>& charges_ = octree_.spare[0];
  Buffer<double>& field_ = octree_.spare[1];
  PhaseLog points_log_;
  PhaseLog log_;  ///< Times a call until it has succeeded.
  PhaseLog evaluate_log_;

  std::optional<Size> size_;
  Sum sum_;
  const Tree* tree_ = nullptr;
  bool single_positions_ = false;
  bool charges_fit_single_ = true;  ///< In the latest sum.
  bool warm_ = false;               ///< A sum has succeeded, so its operators are made.
  int degree_ = 0;
  int passes_ = 0;
  Accuracy accuracy_ = Accuracy::full;
};

std::unique_ptr<Engine> make_engine(const Job& job, const DeviceSettings& settings) {
  if (job.gradient) return std::make_unique<KernelEngine<LaplaceKernel, true>>(job, settings);
  return std::make_unique<KernelEngine<LaplaceKernel, false>>(job, settings);
}

constinit const Backend backend = {make_engine, allocate_array, copy_array, convert_array, tuning};

}  // namespace farfield::FARFIELD_BACKEND
