#include "fmm/bem/system.hpp"

#include "fmm/bem/chain.hpp"
#include "fmm/bem/preconditioner.hpp"

namespace farfield::bem {
namespace {

/// Gives each floating triangle half the mean over its region, which makes the system regular.
Chain region_means(const Machine& machine, const std::vector<int>& floating) {
  constexpr std::size_t stretch = 1024;
  const int size = static_cast<int>(floating.size());
  std::map<int, std::vector<int>> regions;
  for (int triangle = 0; triangle < size; ++triangle) {
    if (floating[triangle] >= 0) regions[floating[triangle]].push_back(triangle);
  }
  if (regions.empty()) return {};
  std::vector<SparseRows> factors{{2 * size, size}, {2 * size, 2 * size}, {size, 2 * size}};
  int stretches = 0;
  for (const auto& [region, members] : regions) {
    for (std::size_t index = 0; index < members.size(); ++index) {
      factors[0].add(members[index], 1.0 / static_cast<double>(members.size()));
      factors[2].add(size + members[0], 0.5);
      factors[2].end_row(members[index]);
      if ((index + 1) % stretch != 0 && index + 1 < members.size()) continue;
      factors[0].end_row();
      factors[1].add(stretches++, 1);
    }
    factors[1].end_row(size + members[0]);
  }
  return {machine, factors};
}

Sparse preconditioner_for(const Machine& machine, const System& system) {
  const MeshReport& report = system.layers.surface->mesh.report();
  const bool plump = report.volume > report.area * report.median_edge;
  if (plump && !system.first_kind && (report.worst_quality > 0.9 || !system.layers.kinds().slopes))
    return inverse_diagonal(system.layers);
  // More triangles save iterations, and cost their cube.
  const int local_rows = system.sides < 4 ? 32 : 48;
  if (std::ranges::all_of(system.floating, [](int region) { return region < 0; }))
    return local_inverse(machine, system.layers, local_rows);
  // A floating region may lie within one neighbourhood.
  Layers anchored = system.layers;
  for (std::size_t row = 0; row < system.floating.size(); ++row)
    anchored.diagonal[row] *= system.floating[row] >= 0 ? 1.1 : 1;
  return local_inverse(machine, anchored, local_rows);
}

/// The factors leave errors of a half of the tolerance or less, on spheres and boxes under each kind of
/// condition.
Allowance allowance_for(const System& system, double tolerance, double gain) {
  const Surface& surface = *system.layers.surface;
  Allowance allowance = Allowance::of(std::max(tolerance / gain, 1e-11));
  allowance.sum *= 0.4;
  if (annihilates_constants(system.layers, system.layers.kinds())) allowance.hypersingular *= 4;
  if (system.each_flux) {
    const double fine =
        tolerance * std::min(surface.mesh.report().median_edge / surface.unit / surface.single_norm, 1.0);
    allowance.single = std::min(allowance.single, 0.4 * fine);
    allowance.tilted = std::min(allowance.tilted, fine);
    allowance.sum = std::min(allowance.sum, 0.3 * fine);
  }
  return allowance;
}

double norm_over(const Surface& surface, std::span<const Complex> values) {
  double sum = 0;
  for (int triangle = 0; triangle < surface.size(); ++triangle)
    sum += surface.panels[triangle].area * std::norm(values[triangle]);
  return std::sqrt(sum);
}

class LayerEquations final : public Equations {
 public:
  LayerEquations(const Machine& machine, const System& system) : machine_(machine), system_(system) {
    size = system.layers.surface->size();
    sides = system.sides;
    complex = system.complex || system.layers.kinds().complex;
    gain = system.gain;
    Stopwatch watch;
    machine.report("preconditioner");
    inverse_ = machine.upload(preconditioner_for(machine, system));
    means_ = region_means(machine, system.floating);
    watch.book(seconds, "preconditioner");
  }

  void set_up(double known_gain, Use use) override {
    allowance_ = allowance_for(system_, machine_.options.tolerance, known_gain);
    matrix_.reset();
    matrix_ = std::make_unique<LayerMatrix>(machine_, system_.layers, allowance_, use);
  }

  void apply(const double* x, double* y, Batch batch) override {
    matrix_->apply(x, y, batch);
    means_.add(machine_, x, y, batch);
  }

  void precondition(const double* x, double* y, Batch batch) override {
    machine_.algebra->multiply(inverse_, x, y, batch, 1, false);
  }

  std::vector<Complex> right_side(int index) override { return system_.right_side(index, allowance_); }

  [[nodiscard]] double gain_of(std::span<const Complex> side, std::span<const Complex> unknowns,
                               double unit) const override {
    const double given = norm_over(*system_.layers.surface, side);
    const double growth = given > 0 ? norm_over(*system_.layers.surface, unknowns) / given : 0;
    if (!system_.gain_for) return growth;
    std::vector<Complex> whole(unknowns.begin(), unknowns.end());
    for (Complex& value : whole) value *= unit;
    return std::max(growth, std::min(system_.gain_for(whole), 1e10 * machine_.options.tolerance));
  }

  [[nodiscard]] Stats stats() const override { return matrix_->stats(); }

 private:
  const Machine& machine_;
  const System& system_;
  Sparse inverse_;
  Chain means_;
  Allowance allowance_{};
  std::unique_ptr<LayerMatrix> matrix_;
};

}  // namespace

Solved solve_system(const Machine& machine, const System& system) {
  LayerEquations equations(machine, system);
  return solve_equations(machine, equations);
}

double bytes_for_solve(std::size_t triangles, std::size_t sides, bool complex, double tolerance) {
  const double for_operator =
      700 + (complex ? 900 : 500) * std::pow(1e-4 / tolerance, 0.25) * (tolerance < 1e-5 ? 2 : 1);
  return static_cast<double>(triangles) * (for_operator + 64.0 * static_cast<double>(sides) +
                                           (complex ? 500 : 250) * std::min(static_cast<double>(sides), 4.0));
}

}  // namespace farfield::bem
