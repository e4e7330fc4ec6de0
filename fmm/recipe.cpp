#include "fmm/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "fmm/operators/operators.hpp"
#include "kernels/polynomials.hpp"

namespace farfield {
namespace {

/// The correct digits that a degree gives are the lesser of two lines in it. They are fitted to a Plummer
/// sphere with charges of both signs, which is the worst of the ordinary clouds.
struct Line {
  double at_zero;
  double slope;
};
/// For each number of derivatives.
constexpr Line digit_lines[4][2] = {{{1.05, 0.46}, {1.78, 0.395}},
                                    {{0.85, 0.46}, {1.65, 0.378}},
                                    {{0.55, 0.45}, {1.35, 0.365}},
                                    {{0.2, 0.44}, {1.0, 0.355}}};

/// A smaller margin is faster, until the engine's guard has to repeat too many sums.
constexpr double error_margin = 4;

constexpr double least_single_tolerance = 1e-6;

/// A larger leaf shares its walk among more targets, and opens more boxes.
constexpr double treecode_leaf_size = 192;

/// Where single precision carries the sum, its rounding has taken a part of the tolerance.
double left_of(double tolerance) {
  return tolerance >= least_single_tolerance ? tolerance - 3e-7 : tolerance;
}

int degree_for(double tolerance, int derivatives) {
  const double digits = -std::log10(left_of(tolerance) / error_margin);
  double degree = 2;
  for (const Line& line : digit_lines[derivatives]) {
    degree = std::max(degree, std::ceil((digits - line.at_zero) / line.slope));
  }
  return static_cast<int>(std::min<double>(degree, max_degree));
}

int degree_for(const Job& job) {
  const int usual = degree_for(job.tolerance, job.derivatives());
  if (job.kernel.family != Family::elastic || job.derivatives() > 1) return usual;
  // The far field of forces has a gradient's error, and no close pairs to outweigh it. But the norm of their
  // matrix is a potential's.
  if (job.normwise) return degree_for(job.tolerance, 0);
  return std::min(usual + (job.tolerance < 1e-10 ? 2 : 1), max_degree);
}

/// How many times longer a softened kernel's expansions can be.
double lengthening(const Job& job, int degree) {
  if (!job.kernel.is_softened() || (job.kernel.softening.spline && degree > most_degree_at_knots)) return 1;
  return 1.0 * host::polynomial_count(degree, std::min(degree, most_full_degree)) /
         host::harmonic_count(degree);
}

/// The treecode's error on the worst of the ordinary clouds is `0.07 (1.13 / opening)^(degree + 1)`, and a
/// quarter of that for charges of one sign. This is the pair of the two that takes the fewest proxy points.
Recipe treecode_recipe(const Job& job) {
  constexpr double least_opening = 1.9;
  if (job.degree > 0) return {.degree = job.degree, .opening = 3};
  const double error =
      0.07 * error_margin * std::pow(3, std::max(job.derivatives() - 1, 0)) / (job.one_sign ? 4 : 1);
  Recipe best;
  double least_cost = HUGE_VAL;
  for (int degree = 3; degree <= max_degree; ++degree) {
    const double opening =
        std::max(1.13 * std::pow(error / left_of(job.tolerance), 1.0 / (degree + 1)), least_opening);
    const double cost = std::pow(shell_edge(degree), 2) * std::pow(opening, 2.5) * lengthening(job, degree);
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = {.degree = degree, .opening = opening};
  }
  return best;
}

/// Pairs closer than this, in a frame's units, lose the whole tolerance to the rounding of their positions.
/// The closest pairs make up most of a gradient, and little of a potential.
double spoilt_distance(const Job& job, Accuracy accuracy) {
  const double rounding = is_single(accuracy) ? 3e-8 : 6e-17;
  return std::max(rounding / job.tolerance * (job.derivatives() > 0 ? 4 + 4 * job.derivatives() : 1), 1e-6);
}

/// A fit to the operators' own count, for the translations of one box.
double flops_for_box(int degree) { return 6e4 + 235 * std::pow(degree + 1, 3.2); }

/// What a box costs, in pairs.
double box_cost(const Job& job, const Tuning& tuning) {
  const Recipe recipe = recipe_for(job);
  const double* flops_for_pair =
      is_single(recipe.accuracy) ? tuning.flops_for_pair : tuning.double_flops_for_pair;
  const KernelSpec& kernel = job.kernel;
  const double flops = flops_for_box(recipe.degree) * (kernel.polynomial ? lengthening(job, recipe.degree)
                                                       : kernel.complex  ? 4
                                                                         : 1.4);
  if (kernel.family != Family::scalar) {
    // Four scalar fields, against one pair of the vector kernel.
    const double pair = (kernel.complex ? 12 : 3) * (job.order == 0 ? 1 : 2.5);
    return (4 * flops + tuning.flops_for_upkeep) / (pair * flops_for_pair[0]);
  }
  // The kernel's factors are worked out once, and the terms for each set.
  const double laplace = job.order == 2 ? 2.5 * flops_for_pair[1] : flops_for_pair[job.order];
  const double terms = (laplace - 0.73 * flops_for_pair[0]) * (kernel.complex ? 3.5 : 1);
  const double factors = flops_for_pair[0] * (kernel.cost - (kernel.complex ? 3.5 : 1) * 0.27);
  return (flops + tuning.flops_for_upkeep) * job.sets / (factors + terms * job.sets);
}

/// A leaf of `n` points costs each of them `27 n` pairs and a share of its box. This `n` is the cheapest.
double best_filling(const Job& job, const Tuning& tuning) { return std::sqrt(box_cost(job, tuning) / 27); }

/// The cheapest whose `1 / r` is good enough, where the kernel magnifies its error by `phase`.
Accuracy accuracy_for(const Job& job, double phase) {
  const double tolerance = job.tolerance / std::max(phase, 1.0);
  if (job.derivatives() < 2 && tolerance >= (job.derivatives() > 0 ? 3e-3 : 1e-3)) return Accuracy::rough;
  if (job.tolerance >= least_single_tolerance && tolerance >= least_single_tolerance / 2)
    return Accuracy::single;
  return tolerance >= 1e-9                  ? Accuracy::extended
         : tolerance >= 5e-13 || phase == 0 ? Accuracy::full
                                            : Accuracy::unbounded;
}

/// What it costs to make the operators of a kernel with a scale, in the pairs of its direct sum.
double set_up_cost(const Job& job, int degree, double extent, int levels, const Tuning& tuning) {
  if (job.kernel.polynomial) {
    const double size =
        job.kernel.is_softened() ? host::harmonic_count(degree) * lengthening(job, degree) : 0;
    return 1.5e-6 * size * size * tuning.pairs_for_second / job.kernel.cost / job.sums;
  }
  const auto seconds = [&](std::complex<double> wavenumber) {
    const double size = std::pow(likely_degree(degree, wavenumber) + 1, 2);
    return 2e-6 * size * (size + 40) * (std::imag(wavenumber * wavenumber) != 0 ? 3 : 1);
  };
  const std::complex<double> top =
      job.kernel.wavenumber * std::min(extent / 7, 8 / job.kernel.wavenumber.imag());
  return (seconds(top) + seconds(top / 2.0) + std::max(levels - 4, 1) * seconds(top / 4.0)) *
         tuning.pairs_for_second / job.kernel.cost / job.sums;
}

}  // namespace

bool fits_single(const Job& job, int span) {
  return job.normwise || span < (job.derivatives() < 2 ? 80 : 40);
}

Recipe recipe_for(const Job& job, const Ranges& ranges) {
  Recipe recipe = job.method == Method::treecode ? treecode_recipe(job)
                                                 : Recipe{job.degree > 0 ? job.degree : degree_for(job)};
  recipe.accuracy = accuracy_for(job, ranges.phase);
  // Where it costs little, close pairs are kept well under the tolerance, and the guard is seldom in doubt.
  const double least = spoilt_distance(job, recipe.accuracy);
  recipe.close_distance = std::max(least, std::min(8 * least, 0.03));
  // In box units a gradient falls by 4 with each level, and a pair's `1 / r^3` by 8 with each level of gap.
  const bool plain = job.derivatives() < 2;
  const bool fits = ranges.strengths_fit_single &&
                    ranges.levels <= (!plain        ? 24
                                      : job.dipoles ? 40
                                                    : 56) &&
                    ranges.widest_gap <= (plain ? 30 : 16);
  if (is_single(recipe.accuracy) && !fits) recipe.accuracy = Accuracy::extended;
  if (ranges.widest_gap > 56) recipe.accuracy = Accuracy::unbounded;
  return recipe;
}

Accuracy scalar_accuracy(const Job& job, Accuracy of_pairs, double magnification, int levels) {
  if (!is_single(of_pairs)) return of_pairs;
  if (job.kernel.family == Family::elastic && (levels > 24 || 1e-7 * magnification > job.tolerance))
    return Accuracy::extended;
  return Accuracy::single;
}

double most_magnification(const Job& job) { return std::max(1e15 * job.tolerance, 4096.0); }

Accuracy direct_accuracy(double tolerance, double phase, bool input_fits_single) {
  // No guard follows a direct sum, and a field that cancels magnifies its rounding a hundredfold.
  const double left = tolerance / std::max(phase, 1.0);
  if (input_fits_single && left >= 1e-4) return Accuracy::single;
  return left >= 1e-8 ? Accuracy::extended : left >= 1e-12 ? Accuracy::full : Accuracy::unbounded;
}

std::optional<PairPrecision> quick_probes(const Job& job, const Ranges& ranges, int leaves) {
  // Close pairs are slow, so they must reach no further than a few of the smallest leaves, or an eighth of
  // all.
  const double reach = std::max(8.0, std::cbrt(leaves / 33.0));
  const double close_distance = 4 * spoilt_distance(job, Accuracy::single);
  if (ranges.strengths_fit_single && job.tolerance >= std::max(1e-4, 2e-6 * ranges.phase) &&
      close_distance <= std::ldexp(reach, -ranges.levels)) {
    return PairPrecision{Accuracy::single, close_distance};
  }
  return {};
}

int sets_in_pass(const Layout& one_set, const Size& size) {
  // More sets share more work, until their rows take this much memory.
  constexpr double most_bytes = 2e9;
  const double bytes =
      8.0 * static_cast<double>(one_set.input_rows() * size.sources + one_set.output_rows() * size.targets);
  const int rows = std::max(one_set.input_rows(), one_set.output_rows());
  return static_cast<int>(std::clamp<double>(most_bytes / (bytes + 1), 1,
                                             std::min(+Layout::most_sets, Layout::most_rows / rows)));
}

int leaf_size_for(const Job& job, const Size& size, const Tuning& tuning) {
  if (job.leaf_size > 0) return job.leaf_size;
  // A few points still get a tree with a far field, where the multipole method is asked for by name.
  const double most = static_cast<double>(std::max(size.sources, size.targets)) / 20;
  // Where one kind of point is the more numerous, a full leaf has few of the other, and its pairs cost less.
  const auto [fewer, more] = std::minmax(size.sources, size.targets);
  const double lopsided =
      std::clamp(static_cast<double>(more) / (1.6 * static_cast<double>(fewer) + 1), 1.0, 4.0);
  const double best = job.method == Method::treecode
                          ? treecode_leaf_size
                          : leaf_size_over_best * best_filling(job, tuning) * std::sqrt(lopsided);
  return static_cast<int>(std::max(std::min(best, most), 16.0));
}

int proxy_limit_for(const Job& job, const Tuning& tuning) {
  // A direct pair may serve both its ends, while each end needs proxies of its own, and their matrices.
  return (tuning.pairs_once ? 3 : 2) * sample_count(recipe_for(job).degree) + tuning.sources_for_proxies;
}

Method method_for(const Job& job, const Size& size, const Tuning& tuning, double extent, int levels) {
  const auto sources = static_cast<double>(size.sources);
  const auto targets = static_cast<double>(size.targets);
  if (sources * targets == 0) return Method::direct;
  if (job.method != Method::automatic) return job.method;
  if (job.degree > 0) return Method::fmm;
  const Recipe recipe = recipe_for(job);
  const double direct =
      sources * targets * (is_single(recipe.accuracy) ? 2.5 : 1) * (size.separate ? 1.6 : 1);
  // Near the crossover the tree has some dozens of leaves, most of them at its edge.
  const double for_point = 500 / job.kernel.cost + 3 * host::harmonic_count(recipe.degree);
  const double set_up =
      set_up_cost(job, recipe.degree, extent, levels, tuning) * (is_single(recipe.accuracy) ? 2.5 : 1);
  const double fmm = tuning.pairs_for_start / job.kernel.cost + set_up + 30 * box_cost(job, tuning) +
                     for_point * std::max(sources, targets) +
                     27 * best_filling(job, tuning) * std::min(sources, targets);
  return fmm < direct ? Method::fmm : Method::direct;
}

std::size_t bytes_for(const Job& job, const Layout& layout, const Size& size, const Tuning& tuning) {
  const auto points = static_cast<double>(size.sources + (size.separate ? size.targets : 0));
  double bytes = 24 * points + 8.0 * layout.input_rows() * static_cast<double>(size.sources) +
                 8.0 * layout.output_rows() * static_cast<double>(size.targets);
  // The slices of a direct sum, which may be the guard's, each have a field.
  const bool by_multipoles = method_for(job, size, tuning) != Method::direct;
  const double slices =
      std::min<double>(static_cast<double>(size.sources) / tuning.least_slice, tuning.most_slices);
  const double sliced_targets = by_multipoles ? 256 : static_cast<double>(size.targets);
  bytes += 8 * layout.output_rows() *
           std::min<double>(slices * sliced_targets, tuning.direct_blocks * tuning.direct_targets);
  if (by_multipoles) {
    const Recipe recipe = recipe_for(job);
    const double number = is_single(recipe.accuracy) && layout.family != Family::elastic ? 4 : 8;
    const Layout scalar = layout.is_vector() ? scalar_layout(layout) : layout;
    if (layout.is_vector()) {
      bytes += 8.0 * scalar.input_rows() * static_cast<double>(size.sources) +
               8.0 * scalar.output_rows() * static_cast<double>(size.targets);
    }
    const double full_leaves = points / leaf_size_for(job, size, tuning);
    const bool plain = job.kernel.polynomial && scalar.order < 2 && !scalar.dipoles;
    const int rows =
        2 * scalar.channels() + (plain ? 0 : std::max(scalar.input_rows(), scalar.output_rows()));
    const double expansions =
        rows * number * host::harmonic_count(recipe.degree) * lengthening(job, recipe.degree);
    const double operators = number * flops_for_box(recipe.degree) *
                             (job.kernel.polynomial ? 0.75 * std::pow(lengthening(job, recipe.degree), 2)
                              : job.kernel.complex  ? 12
                                                    : 4);
    // The treecode holds its sources again, about as many proxy points, and a long list for each leaf.
    if (job.method == Method::treecode) bytes += (2 * (24 + 8 * scalar.input_rows()) + 60) * points;
    bytes += 8 * points + full_leaves * (3500 + 3.8 * expansions) + operators;
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace farfield
