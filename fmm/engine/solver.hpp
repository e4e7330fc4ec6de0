// From the stored strengths of a few sets to a field that meets the tolerance.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>

#include "fmm/engine/distant_field.hpp"
#include "fmm/engine/far_lists.hpp"
#include "fmm/engine/geometry.hpp"
#include "fmm/engine/guard.hpp"
#include "fmm/engine/scalar_fields.hpp"
#include "fmm/engine/treecode.hpp"
#include "fmm/engine/workload.hpp"

namespace farfield::FARFIELD_BACKEND {

class Solver {
 public:
  /// It works on whatever `geometry` and `sum` then hold.
  Solver(Device& device, const DeviceSettings& settings, PhaseLog& log, CallerIo& io,
         const Geometry& geometry, const Sum& sum)
      : device_(device), settings_(settings), log_(log), io_(io), geometry_(geometry), sum_(sum) {}

  /// Gives the device the first attempt. For the usual sum without a wavenumber, the host need not wait.
  void start(const Job& job, int first_set, bool strengths_fit_single) {
    job_ = job;
    first_set_ = first_set;
    fit_single_ = strengths_fit_single;
    degree = passes = 0;
    job_.one_sign = job.method == Method::treecode;
    for (int set = 0; set < sum_.layout.sets && job_.one_sign; ++set) job_.one_sign = has_one_sign(set);
    geometry_.tree != nullptr ? start_multipoles(job_) : sum_directly();
  }

  /// Whether `start` would choose the same for the tree as it now is.
  [[nodiscard]] bool start_holds() const {
    return recipe_on_tree(job_).accuracy == accuracy && quick_precision().has_value() == quick_;
  }

  /// Repeats the passes until the guard is content. A direct sum takes their place where it is then cheaper,
  /// or even the highest degree misses the tolerance.
  void finish() {
    if (geometry_.tree == nullptr || !job_.is_guarded()) return;
    for (Job aim = job_;; start_multipoles(aim)) {
      log_.start(device_, "guard");
      double worst = 0;
      for (int set = 0; set < sum_.layout.sets; ++set) worst = std::max(worst, shortfall_of(set));
      // No degree mends an overflow, which is reported with the results.
      if (worst <= 1 || std::isinf(worst)) return;
      if (degree == max_degree) break;
      // Points that defeat one degree also gain less from the next, so aim well past the shortfall.
      aim.tolerance *= std::pow(worst, -1.5) / 4;

      const Size size{static_cast<std::size_t>(sum_.sources.count),
                      static_cast<std::size_t>(sum_.targets.count), sum_.separate};
      if (method_for(aim, size, tuning, geometry_.extent, geometry_.tree->status.levels) == Method::direct)
        return sum_directly();
    }
    if (static_cast<double>(sum_.sources.count) * sum_.targets.count > most_unasked_pairs)
      refuse_tolerance(job_.tolerance);
    sum_directly();
  }

  /// The error of one set's field, in the quantities that are `given`.
  double error_of(const Job& job, const SlotField& field, int set, const FieldNumbers& given, int samples) {
    Probes& probes = guard(0).probes;
    probes.survey(device_, field);
    probes.start(device_, sum_, io_.given(sum_, set), field, samples,
                 {holding_softening(direct_accuracy(1e-12, phase_across(job), false))});
    probes.finish(device_, field);
    double worst = 0;
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      if (!probes.has(quantity) || given[quantity].size == 0) continue;
      const double size =
          std::max(probes.estimate(probes.sizes()[quantity], probes.all()), probes.floor(device_, quantity));
      worst = std::max(worst, probes.relative_error(quantity, probes.all(), size));
    }
    return worst;
  }

  [[nodiscard]] Workload workload() const {
    if (passes == 0) return {};
    if (degree == 0) return {static_cast<double>(sum_.sources.count) * sum_.targets.count};
    Device device({settings_.ordinal, settings_.threads});  // One that no stop request interrupts.
    const Device::Scope scope(device);
    return single_passes_
               ? count_work(device, *geometry_.tree, summed_lists_, single_storage_.tiers.latest())
               : count_work(device, *geometry_.tree, summed_lists_, double_storage_.tiers.latest());
  }

  // Of the latest attempt.
  int degree = 0;
  int passes = 0;
  Accuracy accuracy = Accuracy::full;

 private:
  [[nodiscard]] double phase_across(const Job& job) const {
    const std::complex<double> k = job.kernel.wavenumber;
    return std::abs(k) * std::min(geometry_.extent, 750 / k.imag());
  }

  /// Single precision would then lose the field at a distance.
  [[nodiscard]] bool decays_away() const { return job_.kernel.wavenumber.imag() * geometry_.extent >= 10; }

  /// For a direct sum, in whose frame a softening can be the longest distance by far.
  [[nodiscard]] Accuracy holding_softening(Accuracy least) const {
    const double length = sum_.scales.softening;
    return std::max(least, length > 0x1p56  ? Accuracy::unbounded
                           : length > 0x1p8 ? Accuracy::extended
                                            : least);
  }

  [[nodiscard]] double root_half_width() const {
    const RootSize root = geometry_.tree->status.root;
    return std::ldexp(root.mantissa, root.exponent);
  }

  [[nodiscard]] Recipe recipe_on_tree(const Job& aim) const {
    const TreeStatus& status = geometry_.tree->status;
    // The treecode's pairs span the whole tree.
    const bool whole = aim.method == Method::treecode;
    const double phase = aim.kernel.polynomial ? 0
                         : whole               ? phase_across(aim)
                                               : phase_in_pass(aim, geometry_.reach, geometry_.counts);
    int gap = whole ? status.levels : status.widest_gap;
    // A softening is as good as a distance. The spline's powers of it reach a little further.
    if (aim.kernel.is_softened())
      gap = std::max(gap, std::ilogb(aim.kernel.softening.length) - status.root.exponent + status.levels + 8);
    return recipe_for(aim, {fit_single_ && !(whole && decays_away()), status.levels, gap, phase});
  }

  /// Quick probes can pass a result but not fail it: where the field cancels, they see their own rounding.
  [[nodiscard]] std::optional<PairPrecision> quick_precision() const {
    const TreeStatus& status = geometry_.tree->status;
    return passes == 1 && is_single(holding_softening(Accuracy::single))
               ? quick_probes(job_, {fit_single_, status.levels, 0, phase_across(job_)}, status.leaves)
               : std::nullopt;
  }

  Guard& guard(int set) {
    while (set >= std::ssize(guards_)) guards_.emplace_back();
    return guards_[set];
  }

  [[nodiscard]] PairPrecision careful_precision() const {
    return {holding_softening(direct_accuracy(job_.tolerance, phase_across(job_), false))};
  }

  void start_guard(int set, const PairPrecision& precision, KnownField known = {}) {
    guard(set).start(device_, sum_.of_set(set), io_.given(sum_, first_set_ + set), degree, precision, known);
  }

  void start_guards() {
    log_.start(device_, "guard");
    const PairPrecision precision = quick_precision().value_or(careful_precision());
    if (sum_.layout.sets == 1) return start_guard(0, precision);
    shared_probes_.run(device_, sum_, Guard::first_probes(degree), precision);
    for (int set = 0; set < sum_.layout.sets; ++set) start_guard(set, precision, shared_probes_.of_set(set));
  }

  double shortfall_of(int set) {
    const auto measure = [&] {
      return guard(set).shortfall(device_, sum_.of_set(set), has_one_sign(set), job_.tolerance);
    };
    const double shortfall = measure();
    if (shortfall <= 1 || !quick_) return shortfall;
    start_guard(set, careful_precision());
    return measure();
  }

  bool has_one_sign(int set) {
    return !sum_.layout.is_vector() && io_.checked_units(sum_)[first_set_ + set].one_sign();
  }

  void start_multipoles(const Job& aim) {
    const Recipe recipe = recipe_on_tree(aim);
    sum_.layout.is_vector() ? sum_vector(aim, recipe) : sum_scalar(sum_, aim, recipe, true);
    note_pass(recipe.degree, recipe.accuracy);
    quick_ = quick_precision().has_value();
    if (job_.is_guarded()) start_guards();
  }

  /// The far field goes through the passes as scalar fields, and the near one takes the kernel's own pairs.
  void sum_vector(const Job& aim, const Recipe& recipe) {
    const Tree& tree = *geometry_.tree;
    Job scalar_aim = aim;
    scalar_aim.kernel.family = Family::scalar;
    scalar_aim.order = aim.order + 1;
    scalar_aim.sets = scalar_layout(sum_.layout).sets;
    Recipe scalar_recipe = recipe;
    scalar_recipe.accuracy =
        scalar_accuracy(aim, recipe.accuracy, geometry_.origins.magnification, tree.status.levels);
    // A lone leaf takes all its sources anew, so the scalar fields must then hold the near ones too.
    const bool whole = has_distant_field(aim, ladder_on_tree(scalar_aim, recipe.degree, table_shape<double>));
    device_.clear(sum_.field, int64_t{sum_.layout.output_rows()} * sum_.targets.count);
    scalar_fields_.add(device_, sum_, pair_loops_of(aim.kernel.name), tree.view, geometry_.origins,
                       [&](const Sum& scalar) { sum_scalar(scalar, scalar_aim, scalar_recipe, whole); });
    if (whole) return;
    log_.start(device_, "p2p");
    if (aim.method != Method::treecode) return add_near_field(device_, tree, sum_, recipe);
    summed_lists_.push_back(
        treecode_.add_sources(device_, tree, sum_, {recipe.accuracy, recipe.close_distance}));
  }

  void sum_scalar(const Sum& sum, const Job& aim, const Recipe& recipe, bool whole) {
    log_.start(device_, "operators");
    single_passes_ = is_single(recipe.accuracy);
    single_passes_ ? run_passes(single_storage_, sum, aim, recipe, whole)
                   : run_passes(double_storage_, sum, aim, recipe, whole);
  }

  [[nodiscard]] bool has_distant_field(const Job& aim, const std::vector<Rung>& ladder) const {
    return !aim.kernel.polynomial && aim.method != Method::treecode &&
           DistantField::is_needed(ladder, sum_, geometry_.counts);
  }

  [[nodiscard]] std::vector<Rung> ladder_on_tree(const Job& aim, int its_degree, TableShape shape) const {
    const int levels = geometry_.tree->status.levels;
    if (!aim.kernel.polynomial)
      return ladder_for(aim, its_degree, geometry_.reach, geometry_.counts, shape, tuning);
    if (aim.method == Method::treecode)
      return {treecode_rung(aim, its_degree, root_half_width(), levels, shape)};
    if (aim.kernel.is_softened()) return softened_ladder(aim, its_degree, root_half_width(), levels, shape);
    return {single_rung(aim, its_degree, levels, shape)};
  }

  template <class Real>
  void run_passes(PassStorage<Real>& storage, const Sum& sum, const Job& aim, const Recipe& recipe,
                  bool whole) {
    const Tree& tree = *geometry_.tree;
    const std::vector<Rung> ladder = ladder_on_tree(aim, recipe.degree, table_shape<Real>);
    const auto& tiers = storage.tiers.lay_out(device_, tree, ladder, geometry_.counts, sum.layout, settings_);
    Passes<Real> all_passes(device_, log_, storage, tree, sum, recipe);
    if (aim.method == Method::treecode) {
      all_passes.find_multipoles();
      // Proxy charges cancel each other in part, which a bare estimate of `1 / r` would spoil.
      summed_lists_ = {treecode_.run(Translator<Real>{device_, tree.view, recipe.accuracy}, log_, tree, tiers,
                                     storage.harmonics, sum, {recipe.opening, clearance_for(aim)},
                                     {std::max(recipe.accuracy, Accuracy::single), recipe.close_distance},
                                     whole)};
      return;
    }
    all_passes.run(whole);
    summed_lists_ = {tree.lists.direct};
    if (has_distant_field(aim, ladder)) add_distant_field(storage, sum, aim, recipe);
    if (!aim.kernel.polynomial) return;
    if (const int level = first_level_without_m2l(ladder); level < tree.status.levels) {
      log_.start(device_, "p2p");
      summed_lists_.push_back(add_far_lists(device_, tree, sum, level, recipe.accuracy, far_lists_));
    }
  }

  template <class Real>
  void add_distant_field(PassStorage<Real>& storage, const Sum& sum, const Job& aim, const Recipe& recipe) {
    const Tree& tree = *geometry_.tree;
    const LevelCounts& counts = geometry_.counts;
    log_.start(device_, "distant");
    const Accuracy least = tree.status.levels > 56 ? Accuracy::unbounded : Accuracy::extended;
    const PairPrecision precision{std::max(direct_accuracy(aim.tolerance, phase_across(aim), false), least),
                                  std::min(recipe.close_distance, 1e-3)};
    for (int set = 0; set < sum.layout.sets; ++set) {
      distant_.add(
          Translator<Real>{device_, tree.view, recipe.accuracy}, storage,
          {tree, counts, geometry_.shape.proxy_limit, aim.tolerance, precision, is_single(recipe.accuracy)},
          sum, set, has_one_sign(set));
    }
  }

  void sum_directly() {
    log_.start(device_, "p2p");
    const bool single = geometry_.single && fit_single_ && !decays_away();
    const PairPrecision precision{
        holding_softening(direct_accuracy(job_.tolerance, phase_across(job_), single))};
    direct_.run(device_, sum_, precision);
    note_pass(0, precision.accuracy);
  }

  void note_pass(int its_degree, Accuracy its_accuracy) {
    degree = its_degree;
    accuracy = its_accuracy;
    ++passes;
  }

  Device& device_;
  const DeviceSettings& settings_;
  PhaseLog& log_;
  CallerIo& io_;
  const Geometry& geometry_;
  const Sum& sum_;

  Job job_;
  int first_set_ = 0;
  bool fit_single_ = true;
  bool quick_ = false;  ///< The guards' first probes are in single precision.
  bool single_passes_ = false;
  DirectSum direct_;
  ScalarFields scalar_fields_;
  DistantField distant_;
  Treecode treecode_;
  ListStorage<SourceRun> far_lists_;
  std::vector<List<SourceRun>> summed_lists_;  ///< In the latest attempt's P2P.
  SharedProbes shared_probes_;
  std::deque<Guard> guards_;
  PassStorage<float> single_storage_;
  PassStorage<double> double_storage_;
};

}  // namespace farfield::FARFIELD_BACKEND
