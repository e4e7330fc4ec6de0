// The engine: the calls of a plan, and how far each is launched ahead of what the host knows.
// The build compiles this file once for each back end.
#include "fmm/engine.hpp"

#include <algorithm>

#include "fmm/engine/copies.hpp"
#include "fmm/engine/device_array.hpp"
#include "fmm/engine/solver.hpp"
#include "fmm/nbody/device_stepper.hpp"

namespace farfield::FARFIELD_BACKEND {

class DeviceEngine final : public Engine {
 public:
  DeviceEngine(const Job& job, const DeviceSettings& settings)
      : job_(job),
        settings_(settings),
        loops_(pair_loops_of(job.kernel.family == Family::scalar ? job.kernel.name
                                                                 : name_of(job.kernel.family))),
        device_(settings) {
    sum_.loops = &loops_;
    sum_.tolerance = job.tolerance;
  }

  void set_points(Numbers sources, std::optional<Numbers> targets) override {
    const Device::Scope scope(device_, "farfield set_points");
    place_points(sources, targets, [](const Tree& /*tree*/, const TreeRoom& /*room*/) {});
  }

  /// On a GPU, one set is launched whole before the host knows anything of its strengths or its error. It is
  /// waited for once, unless the strengths need another precision or the guard has doubts.
  void evaluate(const Strengths& strengths, const FieldNumbers& field) override {
    const Device::Scope scope(device_, "farfield evaluate");
    take_strengths(strengths, field);
    const bool ahead = can_run_ahead(strengths, field);
    const auto sets = static_cast<int>(strengths.sets);
    const int batch = sets_in_pass(sum_.layout, size_.value_or(Size{}));
    for (int first = 0; first < sets; first += batch) {
      sum_.layout.sets = std::min(batch, sets - first);
      if (!ahead) fit_single_ = strengths_fit_single();
      start_sets(first, ahead ? &field : nullptr);
      finish_sets(first, field, ahead);
    }
    deliver(field);
  }

  /// Where it can, it launches the sum behind the build, as if the tree were like the last one.
  void step(Numbers sources, std::optional<Numbers> targets, const Strengths& strengths,
            const FieldNumbers& field) override {
    if (!can_step_ahead(sources, targets, strengths, field)) {
      set_points(sources, targets);
      return evaluate(strengths, field);
    }
    const Device::Scope scope(device_, "farfield step");
    const TreeStatus last = geometry_.tree->status;
    std::optional<Premises> premises;
    int builds = 0;
    place_points(sources, targets, [&](const Tree& arrays, const TreeRoom& room) {
      if (++builds > 1) return;
      use_tree(assumed_tree_ = arrays.with(last));
      premises = gate_on_premises(device_, assumed_tree_, room, measure_, io_.device_bounds(),
                                  gate_.reserve(device_, 1));
      take_strengths(strengths, field);
      start_sets(0, &field);
    });
    if (builds > 1 || !premises || !premises->hold(geometry_.tree->status, io_.bounds()) ||
        !solver_.start_holds())
      return evaluate(strengths, field);
    finish_sets(0, field, true);
    deliver(field);
  }

  double check(const FieldNumbers& field, const Strengths& strengths, int samples) override {
    const Device::Scope scope(device_, "farfield check");
    sum_.layout = layout_of(job_, strengths, field);
    io_.take_strengths(strengths, job_.kernel, sum_);
    io_.checked_units(sum_);
    io_.take_field(field);
    double* rows = field_.reserve(device_, int64_t{sum_.layout.output_rows()} * sum_.targets.members);
    double worst = 0;
    for (int set = 0; set < static_cast<int>(strengths.sets) && sum_.targets.count > 0; ++set) {
      io_.gather_strengths(set, strengths_, sum_);
      io_.gather_field(sum_, set, rows);
      sum_.field = nullptr;
      const SlotField given{sum_.targets, sum_.layout, rows, true,
                            copies_meet(sum_) ? with_copies(set) : nullptr};
      worst = std::max(worst, solver_.error_of(job_, given, set, field, samples));
    }
    device_.wait();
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
    const Tree* tree = geometry_.tree;
    stats.method = name_of(!evaluated_ || solver_.degree > 0 ? geometry_.method : Method::direct);
    if (tree != nullptr) {
      stats.levels = tree->status.levels;
      stats.boxes = tree->status.boxes;
      stats.leaves = tree->status.leaves;
    }
    points_log_.add_to(stats.seconds);
    if (!evaluated_) return stats;
    stats.precision = is_single(solver_.accuracy) ? "single" : "double";
    stats.degree = solver_.degree;
    stats.passes = most_passes_;
    const Workload work = solver_.workload();
    stats.pairs = work.pairs;
    stats.translation_flops = work.flops;
    sum_log_.add_to(stats.seconds);
    return stats;
  }

 private:
  /// `launched` is as for `Octree::build`.
  template <class Launched>
  void place_points(Numbers sources, const std::optional<Numbers>& targets, const Launched& launched) {
    const Size size{sources.size / 3, targets.value_or(sources).size / 3, targets.has_value()};
    new_points_log_.clear();
    new_points_log_.start(device_, "tree");
    const Clouds clouds = io_.take_points(sources, targets);
    // With the same counts no buffer moves, and the device itself holds back from bad points.
    const bool ahead = Device::runs_behind && size_ == size && job_.kernel.polynomial;
    Geometry planned =
        plan_geometry(device_, job_, size, clouds, ahead ? Bounds{} : io_.checked_bounds(clouds));

    const std::optional<Size> earlier = std::exchange(size_, std::nullopt);
    sum_.separate = size.separate;
    if (planned.method != Method::direct) {
      field_.reserve(device_, Layout{.order = job_.order, .family = job_.kernel.family}.outputs() *
                                  size.targets);  // Or it would grow twice.
      planned.tree = &octree_.build(device_, clouds, io_.device_bounds(), planned.shape,
                                    [&](const Tree& tree, const TreeRoom& room) {
                                      new_points_log_.finish(device_);
                                      launched(tree, room);
                                    });
      use_tree(*planned.tree);
    } else {
      copy_clouds(clouds);
    }
    if (!io_.bounds().are_good()) size_ = earlier;
    planned.extent = io_.checked_bounds(clouds).extent();
    Measure measure(io_.bounds());
    if (job_.kernel.is_softened() && io_.bounds().hold_one_place()) {
      // The softening is then the only length.
      planned.method = Method::direct;
      planned.tree = nullptr;
      planned.extent = std::max(planned.extent, job_.kernel.softening.length);
      std::frexp(planned.extent, &measure.length_exponent);
    }
    check_softening(job_, planned.extent);
    planned.single = sources.single && targets.value_or(sources).single;
    if (planned.tree != nullptr && !job_.kernel.polynomial)
      planned.counts = read_levels(device_, *planned.tree);
    if (planned.tree != nullptr && job_.kernel.family == Family::elastic)
      planned.origins = choose_origins(device_, *planned.tree, most_magnification(job_), worst_leaf_);
    geometry_ = std::move(planned);
    use_measure(measure);
    std::swap(points_log_, new_points_log_);
    evaluated_ = false;
    size_ = size;
  }

  void use_tree(const Tree& tree) {
    geometry_.tree = &tree;
    sum_.sources = tree.points[source_kind];
    sum_.targets = tree.points[target_kind];
  }

  void copy_clouds(const Clouds& clouds) {
    const auto copy = [&](Kind kind) {
      return copy_points(device_, clouds.of[kind], io_.device_bounds(), octree_.point_storage[kind]);
    };
    sum_.sources = copy(source_kind);
    sum_.targets = sum_.separate ? copy(target_kind) : sum_.sources;
    new_points_log_.finish(device_);
  }

  void use_measure(const Measure& measure) {
    measure_ = measure;
    sum_.length_exponent = measure.length_exponent;
    sum_.whole = measure.frame();
    const std::complex<double> k = job_.kernel.wavenumber;
    sum_.scales = {
        {std::ldexp(k.real(), measure.length_exponent), std::ldexp(k.imag(), measure.length_exponent)},
        std::ldexp(job_.kernel.softening.length, -measure.length_exponent),
        {job_.kernel.coupling.real(), job_.kernel.coupling.imag()}};
  }

  void take_strengths(const Strengths& strengths, const FieldNumbers& field) {
    evaluated_ = false;
    most_passes_ = 0;
    sum_.layout = layout_of(job_, strengths, field);
    sum_log_.clear();
    sum_log_.start(device_, "input");
    io_.take_strengths(strengths, job_.kernel, sum_);
  }

  [[nodiscard]] Job job_for_sum() const {
    Job job = job_;
    job.dipoles = sum_.layout.dipoles;
    return job;
  }

  bool strengths_fit_single() {
    return std::ranges::all_of(io_.checked_units(sum_),
                               [&](const Units& units) { return fits_single(job_for_sum(), units.span); });
  }

  /// With a `field`, the first attempt is written there at once.
  void start_sets(int first, const FieldNumbers* field) {
    sum_log_.start(device_, "input");
    io_.gather_strengths(first, strengths_, sum_);
    sum_.field = field_.reserve(device_, int64_t{sum_.layout.output_rows()} * sum_.targets.count);
    solver_.start(job_for_sum(), first, fit_single_);
    if (field != nullptr) write_results(first, *field);
    sum_log_.finish(device_);
  }

  void finish_sets(int first, const FieldNumbers& field, bool written) {
    if (strengths_fit_single() != fit_single_) {
      fit_single_ = !fit_single_;
      start_sets(first, &field);
    }
    solver_.finish();
    if (!written || solver_.passes > 1) write_results(first, field);
    most_passes_ = std::max(most_passes_, solver_.passes);
  }

  void write_results(int first, const FieldNumbers& field) {
    sum_log_.start(device_, "output");
    Sum shown = sum_;
    if (copies_meet(sum_)) {
      shown.field = with_copies(first);
      shown.targets.count = shown.targets.members;
      shown.targets.point_in = nullptr;
    }
    io_.write_results(shown, first, field);
  }

  /// The sum's field at each slot, with the terms of merged copies.
  double* with_copies(int first_set) {
    const int64_t for_set = int64_t{sum_.of_set(0).layout.output_rows()} * sum_.targets.members;
    double* rows = copies_.reserve(device_, for_set * sum_.layout.sets);
    for (int set = 0; set < sum_.layout.sets; ++set) {
      add_copies(device_, sum_.of_set(set), io_.given(sum_, first_set + set),
                 {sum_.scales.softening, job_.kernel.softening.spline}, rows + set * for_set);
    }
    return rows;
  }

  void deliver(const FieldNumbers& field) {
    sum_log_.start(device_, "output");
    io_.deliver_results();
    sum_log_.finish(device_);
    io_.check_results(sum_, field[0].single, job_);
    warm_layout_ = sum_.layout;
    evaluated_ = true;
  }

  static bool overlap(Numbers input, const FieldNumbers& field) {
    const auto start = [](Numbers array) { return reinterpret_cast<std::uintptr_t>(array.data); };
    return std::ranges::any_of(field, [&](Numbers result) {
      return start(result) < start(input) + input.bytes() && start(input) < start(result) + result.bytes();
    });
  }

  /// Not where bad strengths would be refused only after long work, or where the results overwrite them,
  /// which the guard may need again.
  [[nodiscard]] bool can_run_ahead(const Strengths& strengths, const FieldNumbers& field) const {
    const double pairs = sum_.pair_cost() * sum_.sources.count * sum_.targets.count;
    return Device::runs_behind && job_.method != Method::treecode && strengths.sets == 1 &&
           warm_layout_ == layout_of(job_, strengths, field) &&
           (geometry_.tree != nullptr || pairs <= tuning.pairs_between_waits) &&
           std::ranges::none_of(
               std::array{strengths.charges, strengths.dipoles, strengths.stresslets, strengths.normals},
               [&](Numbers array) { return overlap(array, field); });
  }

  [[nodiscard]] bool can_step_ahead(Numbers sources, const std::optional<Numbers>& targets,
                                    const Strengths& strengths, const FieldNumbers& field) const {
    const Numbers others = targets.value_or(sources);
    const auto in_reach = [&](Numbers array) { return array.size == 0 || device_.reaches(array.data); };
    return size_ == Size{sources.size / 3, others.size / 3, targets.has_value()} &&
           geometry_.tree != nullptr && job_.kernel.polynomial && job_.kernel.family == Family::scalar &&
           !may_sum_far_lists(job_, strengths.dipoles.size > 0) && can_run_ahead(strengths, field) &&
           !overlap(sources, field) && !overlap(others, field) &&
           std::ranges::all_of(std::array{sources, others, strengths.charges, strengths.dipoles}, in_reach);
  }

  const Job job_;
  DeviceSettings settings_;
  PairLoops loops_;
  Device device_;  // Before everything that holds its memory.
  CallerIo io_{device_};
  Octree octree_;
  Buffer<double>& strengths_ = octree_.spare[0];
  Buffer<double>& field_ = octree_.spare[1];
  Buffer<double> copies_;
  Buffer<int> gate_;
  Buffer<WorstLeaf> worst_leaf_;
  PhaseLog points_log_;
  PhaseLog new_points_log_;  ///< Until the call has succeeded.
  PhaseLog sum_log_;

  std::optional<Size> size_;
  Geometry geometry_;
  Measure measure_;
  Tree assumed_tree_;
  Sum sum_;
  Solver solver_{device_, settings_, sum_log_, io_, geometry_, sum_};
  bool fit_single_ = true;             ///< The strengths of the latest sum do.
  std::optional<Layout> warm_layout_;  ///< Of the latest sum that succeeded, so that its operators are made.
  bool evaluated_ = false;
  int most_passes_ = 0;
};

std::unique_ptr<Engine> make_engine(const Job& job, const DeviceSettings& settings) {
  return std::make_unique<DeviceEngine>(job, settings);
}

constinit const Backend backend = {make_engine, make_stepper,  allocate_array,
                                   copy_array,  convert_array, tuning};

}  // namespace farfield::FARFIELD_BACKEND
