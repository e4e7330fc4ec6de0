#include "fmm/bem/galerkin/weak_system.hpp"

namespace farfield::bem {
namespace {

std::vector<Complex> product_of(const SparseEntries& matrix, int rows, const std::vector<Complex>& x) {
  std::vector<Complex> y(rows);
  for (const auto& [row, column, value] : matrix.entries) y[row] += value * x[column];
  return y;
}

std::vector<Complex> coefficients_of(const WeakSystem& system, std::span<const Complex> unknowns,
                                     double unit = 1) {
  std::vector<Complex> coefficients = system.known;
  for (const auto& [row, column, value] : system.expand.entries)
    coefficients[row] += value * unknowns[column] * unit;
  return coefficients;
}

class WeakEquations final : public Equations {
 public:
  WeakEquations(const Machine& machine, const WeakSystem& system)
      : machine_(machine),
        system_(system),
        expand_(machine.upload(system.expand.matrix(system.size, system.size))),
        local_(machine.upload(system.local.matrix(system.residuals, system.size))),
        combine_(machine.upload(system.combine.matrix(system.size, system.residuals))),
        needed_(system.residuals),
        varies_(system.size) {
    size = system.size;
    sides = system.sides;
    complex = system.complex;
    gain = system.gain;
    weakness = system.weakness;
    for (const SparseEntries::Entry& entry : system.combine.entries) needed_[entry.column] = true;
    for (const SparseEntries::Entry& entry : system.expand.entries) varies_[entry.row] = true;
    Stopwatch watch;
    machine.report("preconditioner");
    const RoughInverse inverse = system.rough_inverse();
    near_inverse_ = machine.upload(inverse.near);
    if (inverse.opposite) {
      around_ = machine.upload(inverse.around.matrix(size, size));
      // It need not be right, but it must be linear to the tolerance, which single precision is not below
      // this.
      const double sum = machine.options.tolerance < 5e-6 ? 4e-7 : 1e-2;
      opposite_.emplace(matrix_of(machine, *inverse.opposite, {3e-2, sum}, {.sets = std::min(sides, 8)}));
    }
    watch.book(seconds, "preconditioner");
  }

  void set_up(double known_gain, Use use) override {
    tolerance_ = std::max(machine_.options.tolerance / known_gain, 1e-11);
    matrices_.clear();
    for (const Form& form : system_.forms) {
      const Form part = part_of(form, varies_);
      if (!part.is_empty()) matrices_.push_back(matrix_of(machine_, part, demand_for(form), use));
    }
    for (Array<double>& vector : work_)
      vector = machine_.allocate<double>(Batch{complex ? 2 : 1, use.sets}.doubles(system_.residuals));
  }

  void apply(const double* x, double* y, Batch batch) override {
    Algebra& algebra = *machine_.algebra;
    algebra.multiply(expand_, x, work_[0].data(), batch, 1, false);
    algebra.multiply(local_, work_[0].data(), work_[1].data(), batch, 1, false);
    for (LayerMatrix& matrix : matrices_) matrix.add(work_[0].data(), work_[1].data(), batch);
    algebra.multiply(combine_, work_[1].data(), y, batch, 1, false);
  }

  void precondition(const double* x, double* y, Batch batch) override {
    Algebra& algebra = *machine_.algebra;
    algebra.clear(y, batch.doubles(size));
    algebra.multiply(near_inverse_, x, y, batch, 1, true);
    if (!opposite_) return;
    algebra.multiply(around_, x, work_[0].data(), batch, 1, false);
    opposite_->apply(work_[0].data(), work_[1].data(), batch);
    algebra.multiply(around_, work_[1].data(), y, batch, 1, true);
  }

  std::vector<Complex> right_side(int index) override {
    if (index == 0) find_known_residuals();
    std::vector<Complex> residuals = system_.incident(index, tolerance_);
    for (int row = 0; row < system_.residuals; ++row) {
      residuals[row] -= of_known_[row];
      if (!std::isfinite(std::fabs(residuals[row].real()) + std::fabs(residuals[row].imag())))
        throw std::range_error("the incident field or the conditions overflow on the surface");
    }
    return product_of(system_.combine, size, residuals);
  }

  [[nodiscard]] double gain_of(std::span<const Complex> /*side*/, std::span<const Complex> unknowns,
                               double unit) const override {
    if (!system_.gain_for) return 0;
    return std::min(system_.gain_for(coefficients_of(system_, unknowns, unit)),
                    1e10 * machine_.options.tolerance);
  }

  [[nodiscard]] Stats stats() const override {
    Stats all{machine_.place.name(), 0, 0, 0, 0, {}};
    for (const LayerMatrix& matrix : matrices_) {
      const Stats one = matrix.stats();
      all.sources += one.sources;
      all.corrections += one.corrections;
      all.bytes += one.bytes;
      all.products = one.products;
      for (const Phase& phase : one.seconds) add_seconds(all.seconds, phase.name, phase.seconds);
    }
    return all;
  }

 private:
  [[nodiscard]] Form part_of(const Form& form, const std::vector<bool>& columns) const {
    Form part = form.between(
        form.test.weighted([&](const Share& share) { return needed_[share.function] ? 1 : 0; }),
        form.trial.weighted([&](const Share& share) { return columns[share.function] ? 1 : 0; }));
    part.test.size = system_.residuals;
    part.trial.size = size;
    return part;
  }

  [[nodiscard]] Demand demand_for(const Form& form) const {
    if (form.integrals.at_points) return Demand::at_points(std::min(tolerance_, 1e-3));
    const Surface& surface = *form.surface;
    const double fine =
        system_.first_kind
            ? std::min(surface.mesh.report().median_edge / surface.unit / surface.single_norm, 1.0)
            : 1;
    return {0.6 * tolerance_ * (form.integrals.dipole && !form.integrals.slope ? fine : 1),
            0.4 * tolerance_ * fine};
  }

  void find_known_residuals() {
    of_known_ = product_of(system_.local, system_.residuals, system_.known);
    std::vector<bool> given(size);
    for (int column = 0; column < size; ++column) given[column] = system_.known[column] != 0.0;
    for (const Form& form : system_.forms) {
      const Form part = part_of(form, given);
      if (part.is_empty()) continue;
      const std::vector<Complex> more =
          matrix_of(machine_, part, demand_for(form), {.products = 1}).apply(system_.known);
      for (int row = 0; row < system_.residuals; ++row) of_known_[row] += more[row];
    }
  }

  const Machine& machine_;
  const WeakSystem& system_;
  Sparse expand_;
  Sparse local_;
  Sparse combine_;
  std::vector<bool> needed_;  ///< For each residual.
  std::vector<bool> varies_;  ///< For each coefficient.
  Sparse near_inverse_;
  Sparse around_;
  std::optional<LayerMatrix> opposite_;
  double tolerance_ = 0;
  std::vector<LayerMatrix> matrices_;
  std::vector<Complex> of_known_;
  Array<double> work_[2];
};

}  // namespace

Solved solve_weak_system(const Machine& machine, const WeakSystem& system) {
  WeakEquations equations(machine, system);
  Solved solved = solve_equations(machine, equations);
  for (std::vector<Complex>& unknowns : solved.unknowns) unknowns = coefficients_of(system, unknowns);
  return solved;
}

void add_tested(const Machine& machine, const Surface& surface, const Space& space,
                const std::optional<Point>& source, double tolerance,
                const std::function<std::array<Complex, 3>(int, const Point&)>& field,
                std::vector<Complex>& sums) {
  const ShareRuns test = space.by_element();
  const std::vector<TriangleRule>& rules = triangle_rules();
  std::vector<Complex> parts(test.shares.size());
  machine.for_each(test.size(), 256, [&](int triangle) {
    if (test[triangle].empty()) return;
    const Panel& whole = surface.panels[triangle];
    // A part of the triangle is a node for its centroid, and a factor for its size, which is negative if it
    // is turned.
    std::vector<std::pair<TriangleRule::Node, double>> left{{{0, 0, 1}, 1}};
    while (!left.empty()) {
      const auto [middle, scale] = left.back();
      left.pop_back();
      const double radius = std::fabs(scale) * whole.radius;
      const double ratio = source ? radius / length(TriangleRule::point(whole, middle) - *source) : 0;
      const int rule =
          first_rule_within(std::span(rules).first(9), {ratio, std::abs(surface.wavenumber) * radius, 1},
                            std::max(0.02 * tolerance, 1e-15));
      if (rule < 0 && std::fabs(scale) > 1e-12) {
        for (const auto& [first, second, half] :
             {std::array{0.0, 0.0, -0.5}, {-1.0, -1.0, 0.5}, {2.0, -1.0, 0.5}, {-1.0, 2.0, 0.5}})
          left.push_back(
              {{middle.first + first * scale / 6, middle.second + second * scale / 6, 1}, scale * half});
        continue;
      }
      for (const TriangleRule::Node& own : rules[std::max(rule, 1)].nodes) {
        const TriangleRule::Node node{middle.first + scale * own.first, middle.second + scale * own.second,
                                      scale * scale * own.weight};
        const std::array<Complex, 3> value = field(triangle, TriangleRule::point(whole, node));
        for (const Share& share : test[triangle]) {
          const Point tested = space.local_value(whole, node, share.local);
          parts[&share - test.shares.data()] +=
              (value[0] * tested[0] + value[1] * tested[1] + value[2] * tested[2]) *
              (node.weight * whole.area * share.factor);
        }
      }
    }
  });
  for (std::size_t place = 0; place < parts.size(); ++place)
    sums[test.shares[place].function] += parts[place];
}

}  // namespace farfield::bem
