#include "fmm/bem/equations.hpp"

#include <fmt/format.h>

#include "kernels/layout.hpp"

namespace farfield::bem {
namespace {

class SystemSolver {
 public:
  SystemSolver(const Machine& machine, Equations& system)
      : machine_(machine),
        system_(system),
        size_(system.size),
        parts_(system.complex ? 2 : 1),
        together_(std::clamp((1 << 22) / size_, 1, std::min(system.sides, +Layout::most_sets))),
        solved_{std::vector<std::vector<Complex>>(system.sides), std::vector<Convergence>(system.sides), {}},
        product_(machine.allocate<double>(Batch{parts_, together_}.doubles(size_))),
        seconds_(system.seconds) {}

  /// Solves every side, from the last solutions if there are any. Returns how much they magnify errors.
  double solve_all(double known_gain) {
    for (Convergence& progress : solved_.progress)
      progress.least_gain = std::min(progress.least_gain, 1 / (known_gain * system_.weakness));
    machine_.report("operator");
    system_.set_up(known_gain, {15 * system_.sides, together_});
    double gain = 0;
    for (int first = 0; first < system_.sides; first += together_)
      gain = std::max(gain, solve_batch(first, {parts_, std::min(together_, system_.sides - first)}));
    const int earlier_products = solved_.stats.products;
    solved_.stats = system_.stats();
    solved_.stats.products += earlier_products;
    for (const Phase& phase : solved_.stats.seconds) add_seconds(seconds_, phase.name, phase.seconds);
    solved_.stats.seconds = seconds_;
    return gain;
  }

  Solved take() { return std::move(solved_); }

 private:
  void apply(const double* x, double* y, Batch batch) {
    watch_.book(seconds_, "gmres");
    system_.apply(x, product_.data(), batch);
    watch_ = {};
    system_.precondition(product_.data(), y, batch);
  }

  double solve_batch(int first, Batch batch) {
    watch_ = {};
    std::vector<Complex> sides;
    std::vector<Complex> unknowns;
    std::vector<double> units;
    for (int side = first; side < first + batch.sets; ++side) {
      const std::vector<Complex> raw = system_.right_side(side);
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
    system_.precondition(given.data(), b.data(), batch);
    const Array<double> x = machine_.upload(unknowns, parts_);
    const auto progress = std::span(solved_.progress).subspan(first, batch.sets);
    gmres(machine_, {[&](const double* from, double* to) { apply(from, to, batch); }, size_, batch}, b.data(),
          x.data(), 0.4 * machine_.options.tolerance, progress);
    unknowns = machine_.download(x.data(), unknowns.size(), parts_);
    double gain = 0;
    for (int set = 0; set < batch.sets; ++set) {
      const auto own = std::span(unknowns).subspan(std::size_t{1} * set * size_, size_);
      std::ranges::transform(own, solved_.unknowns[first + set].begin(),
                             [&](Complex value) { return value * units[set]; });
      const auto side = std::span(sides).subspan(std::size_t{1} * set * size_, size_);
      gain = std::max(
          {gain, system_.gain_of(side, own, units[set]), 1 / (progress[set].least_gain * system_.weakness)});
    }
    watch_.book(seconds_, "gmres");
    return gain;
  }

  const Machine& machine_;
  Equations& system_;
  int size_;
  int parts_;
  int together_;
  Solved solved_;
  Array<double> product_;
  Stopwatch watch_;
  std::vector<Phase> seconds_;
};

}  // namespace

Solved solve_equations(const Machine& machine, Equations& equations) {
  // The first allowances hold for a system that magnifies errors this much.
  constexpr double usual_gain = 8;
  SystemSolver solver(machine, equations);
  for (double allowed = equations.gain;;) {
    const double gain = solver.solve_all(allowed);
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

}  // namespace farfield::bem
