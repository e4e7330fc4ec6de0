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
    const Device::Scope scope(device_);
    spare_log_.clear();
    spare_log_.start(device_, "tree");
    const Clouds clouds = io_.take_points(sources, targets);
    const Bounds bounds = io_.checked_bounds(clouds);

    size_.reset();
    std::swap(points_log_, spare_log_);
    evaluate_log_.clear();
    const Size size{sources.size / 3, targets.value_or(sources).size / 3, targets.has_value()};
    tree_ = nullptr;
    degree_ = passes_ = 0;
    single_positions_ = sources.single && targets.value_or(sources).single;
    sum_.separate = size.separate;
    measure_in(bounds, sum_);
    if (method_for(job_, size, tuning) == Method::fmm) {
      field_.reserve(device_, Pair::outputs * size.targets);  // Or it would grow twice.
      tree_ = &octree_.build(device_, clouds, io_.device_bounds(),
                             {leaf_size_for(job_, size, tuning), proxy_limit_for(job_)});
      sum_.sources = tree_->points[source_kind];
      sum_.targets = tree_->points[target_kind];
    } else {
      sum_.sources = copy_points(device_, clouds.of[source_kind], octree_.point_storage[source_kind]);
      sum_.targets = size.separate
                         ? copy_points(device_, clouds.of[target_kind], octree_.point_storage[target_kind])
                         : sum_.sources;
      device_.wait();
    }
    points_log_.finish(device_);
    size_ = size;
  }

  void evaluate(Numbers charges, Results results) override {
    const Device::Scope scope(device_);
    evaluate_log_.clear();
    evaluate_log_.start(device_, "input");
    const SlotCharges charge_in = io_.take_charges(charges, charges_, sum_);
    sum_.field = field_.reserve(device_, int64_t{Pair::outputs} * sum_.targets.count);
    degree_ = passes_ = 0;
    if (tree_ == nullptr || !sum_by_multipoles(charge_in)) sum_directly();
    evaluate_log_.start(device_, "output");
    io_.give_results<Kernel, Pair>(sum_, results, job_.tolerance);
    evaluate_log_.finish(device_);
  }

  double check(Numbers potential, Numbers gradient, Numbers charges, int samples) override {
    const Device::Scope scope(device_);
    const SlotCharges charge_in = io_.take_charges(charges, charges_, sum_);
    if (sum_.targets.count == 0) return 0;
    Probes<Kernel, Pair>& probes = guard_.probes;
    const CallerField field = io_.take_field<Kernel, Pair>(potential, gradient, sum_);
    probes.survey(device_, field);
    probes.compare(device_, sum_, charge_in, field, samples, {Accuracy::full});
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
    stats.method = tree_ != nullptr && (passes_ == 0 || degree_ > 0) ? "fmm" : "direct";
    if (passes_ > 0) stats.precision = is_single(accuracy_) ? "single" : "double";
    stats.degree = degree_;
    stats.passes = passes_;
    if (tree_ != nullptr) {
      stats.levels = tree_->status.levels;
      stats.boxes = tree_->status.boxes;
      stats.leaves = tree_->status.leaves;
    }
    stats.bytes = device_.bytes;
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

  /// Returns false where even the highest degree misses the tolerance, and a direct sum can take its place.
  bool sum_by_multipoles(const SlotCharges& charge_in) {
    for (Job aim = job_;;) {
      run_passes(
          widened(recipe_for(aim), sum_.charges_fit_single, tree_->status.levels, tree_->status.widest_gap));
      if (job_.degree > 0) return true;
      evaluate_log_.start(device_, "guard");
      const auto shortfall_in = [&](const PairPrecision& precision) {
        return guard_.shortfall(device_, sum_, charge_in, job_.tolerance, degree_, precision);
      };
      // Quick probes can pass a result but not fail it: where the field cancels, they see their own rounding.
      const std::optional<PairPrecision> quick =
          quick_probes(job_, sum_.charges_fit_single, tree_->status.levels);
      if (quick && passes_ == 1 && shortfall_in(*quick) <= 1) return true;
      const double shortfall = shortfall_in({direct_accuracy(job_.tolerance, false)});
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

  void run_passes(const Recipe& recipe) {
    evaluate_log_.start(device_, "operators");
    if (is_single(recipe.accuracy)) {
      Passes<Kernel, Pair, float>(device_, evaluate_log_, single_storage_, *tree_, sum_, recipe, settings_)
          .run();
    } else {
      Passes<Kernel, Pair, double>(device_, evaluate_log_, double_storage_, *tree_, sum_, recipe, settings_)
          .run();
    }
    note_pass(recipe.degree, recipe.accuracy);
  }

  void sum_directly() {
    evaluate_log_.start(device_, "p2p");
    const PairPrecision precision{
        direct_accuracy(job_.tolerance, single_positions_ && sum_.charges_fit_single)};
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
  CallerIo io_;
  Octree octree_;
  DirectSum direct_;
  Guard<Kernel, Pair> guard_;
  PassStorage<float> single_storage_;
  PassStorage<double> double_storage_;
  Buffer<double>& charges_ = octree_.spare[0];
  Buffer<double>& field_ = octree_.spare[1];
  PhaseLog points_log_;
  PhaseLog spare_log_;  ///< Times `set_points` until the points are accepted.
  PhaseLog evaluate_log_;

  std::optional<Size> size_;
  Sum sum_;
  const Tree* tree_ = nullptr;
  bool single_positions_ = false;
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
