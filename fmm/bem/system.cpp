#include "fmm/bem/system.hpp"

#include <fmt/format.h>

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

class SystemSolver {
 public:
  SystemSolver(const Machine& machine, const System& system)
      : machine_(machine),
        system_(system),
        size_(system.layers.surface->size()),
        parts_(system.complex || system.layers.kinds().complex ? 2 : 1),
        together_(std::clamp((1 << 22) / size_, 1, std::min(system.sides, +Layout::most_sets))),
        solved_{std::vector<std::vector<Complex>>(system.sides), std::vector<Convergence>(system.sides), {}} {
    machine.report("preconditioner");
    inverse_ = machine.upload(preconditioner_for(machine, system));
    means_ = region_means(machine, system.floating);
    product_ = machine.allocate<double>(Batch{parts_, together_}.doubles(size_));
    watch_.book(seconds_, "preconditioner");
  }

  /// Solves every side, from the last solutions if there are any. Returns how much they magnify errors.
  double solve_all(const Allowance& allowance, double known_gain) {
    for (Convergence& progress : solved_.progress)
      progress.least_gain = std::min(progress.least_gain, 1 / known_gain);
    machine_.report("operator");
    LayerMatrix matrix(machine_, system_.layers, allowance, {15 * system_.sides, together_});
    double gain = 0;
    for (int first = 0; first < system_.sides; first += together_)
      gain = std::max(
          gain, solve_batch(matrix, allowance, first, {parts_, std::min(together_, system_.sides - first)}));
    const int earlier_products = solved_.stats.products;
    solved_.stats = matrix.stats();
    solved_.stats.products += earlier_products;
    for (const Phase& phase : solved_.stats.seconds) add_seconds(seconds_, phase.name, phase.seconds);
    solved_.stats.seconds = seconds_;
    return gain;
  }

  Solved take() { return std::move(solved_); }

 private:
  void apply(LayerMatrix& matrix, const double* x, double* y, Batch batch) {
    watch_.book(seconds_, "gmres");
    matrix.apply(x, product_.data(), batch);
    watch_ = {};
    means_.add(machine_, x, product_.data(), batch);
    machine_.algebra->multiply(inverse_, product_.data(), y, batch, 1, false);
  }

  double solve_batch(LayerMatrix& matrix, const Allowance& allowance, int first, Batch batch) {
    const Surface& surface = *system_.layers.surface;
    watch_ = {};
    std::vector<Complex> sides;
    std::vector<Complex> unknowns;
    std::vector<double> units;
    for (int side = first; side < first + batch.sets; ++side) {
      const std::vector<Complex> raw = system_.right_side(side, allowance);
      double largest = std::numeric_limits<double>::min();
      for (const Complex value : raw)
        largest = std::max({largest, std::fabs(value.real()), std::fabs(value.imag())});
      units.push_back(largest);
      solved_.unknowns[side].resize(size_);
      for (const Complex value : raw) sides.push_back(value / largest);
      for (const Complex value : solved_.unknowns[side]) unknowns.push_back(value / largest);
    }
    watch_.book(seconds_, "data");

    const Array<double> b = machine_.allocate<double>(batch.doubles(size_));
    const Array<double> given = machine_.upload(sides, parts_);
    machine_.algebra->multiply(inverse_, given.data(), b.data(), batch, 1, false);
    const Array<double> x = machine_.upload(unknowns, parts_);
    const auto progress = std::span(solved_.progress).subspan(first, batch.sets);
    gmres(machine_, {[&](const double* from, double* to) { apply(matrix, from, to, batch); }, size_, batch},
          b.data(), x.data(), 0.4 * machine_.options.tolerance, progress);
    unknowns = machine_.download(x.data(), unknowns.size(), parts_);
    double gain = 0;
    for (int set = 0; set < batch.sets; ++set) {
      const auto own = std::span(unknowns).subspan(std::size_t{1} * set * size_, size_);
      std::ranges::transform(own, solved_.unknowns[first + set].begin(),
                             [&](Complex value) { return value * units[set]; });
      const double side = norm_over(surface, std::span(sides).subspan(std::size_t{1} * set * size_, size_));
      gain = std::max({gain, side > 0 ? norm_over(surface, own) / side : 0, 1 / progress[set].least_gain});
      if (system_.gain_for)
        gain = std::max(gain, std::min(system_.gain_for(solved_.unknowns[first + set]),
                                       1e10 * machine_.options.tolerance));
    }
    watch_.book(seconds_, "gmres");
    return gain;
  }

  const Machine& machine_;
  const System& system_;
  int size_;
  int parts_;
  int together_;
  Solved solved_;
  Sparse inverse_;
  Chain means_;
  Array<double> product_;
  Stopwatch watch_;
  std::vector<Phase> seconds_;
};

}  // namespace

Solved solve_system(const Machine& machine, const System& system) {
  // The first allowances hold for a system that magnifies errors this much.
  constexpr double usual_gain = 8;
  SystemSolver solver(machine, system);
  for (double allowed = system.gain;;) {
    const double gain = solver.solve_all(allowance_for(system, machine.options.tolerance, allowed), allowed);
    if (gain <= usual_gain * allowed) return solver.take();
    if (machine.options.tolerance / gain < 1e-12) {
      throw std::runtime_error(
          fmt::format("the problem magnifies errors {:.2g} times, too much for a tolerance of {}: it is at a "
                      "resonance, or nearly singular",
                      gain, machine.options.tolerance));
    }
    allowed = gain / 3;
  }
}

double bytes_for_solve(std::size_t triangles, std::size_t sides, bool complex, double tolerance) {
  const double for_operator =
      700 + (complex ? 900 : 500) * std::pow(1e-4 / tolerance, 0.25) * (tolerance < 1e-5 ? 2 : 1);
  return static_cast<double>(triangles) * (for_operator + 64.0 * static_cast<double>(sides) +
                                           (complex ? 500 : 250) * std::min(static_cast<double>(sides), 4.0));
}

}  // namespace farfield::bem
