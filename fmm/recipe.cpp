#include "fmm/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "fmm/operators/operators.hpp"
#include "kernels/solid_harmonics.hpp"

namespace farfield {
namespace {

/// The correct digits that a degree gives are the lesser of two lines in it. They are fitted to a Plummer
/// sphere with charges of both signs, which is the worst of the ordinary clouds.
struct Line {
  double at_zero;
  double slope;
};
constexpr Line potential_digits[] = {{1.05, 0.46}, {1.78, 0.395}};
constexpr Line gradient_digits[] = {{0.85, 0.46}, {1.65, 0.378}};

/// A smaller margin is faster, until the engine's guard has to repeat too many sums.
constexpr double error_margin = 4;

constexpr double least_single_tolerance = 1e-6;

int degree_for(double tolerance, bool gradient) {
  // Where single precision carries the sum, its rounding has taken a part of the tolerance.
  const double left = tolerance >= least_single_tolerance ? tolerance - 3e-7 : tolerance;
  const double digits = -std::log10(left / error_margin);
  double degree = 2;
  for (const Line& line : gradient ? gradient_digits : potential_digits) {
    degree = std::max(degree, std::ceil((digits - line.at_zero) / line.slope));
  }
  return static_cast<int>(std::min<double>(degree, max_degree));
}

/// Pairs closer than this, in a frame's units, lose the whole tolerance to the rounding of their positions.
/// The closest pairs make up most of a gradient, and little of a potential.
double spoilt_distance(const Job& job, Accuracy accuracy) {
  const double rounding = is_single(accuracy) ? 3e-8 : 6e-17;
  return std::max(rounding / job.tolerance * (job.gradient ? 8 : 1), 1e-6);
}

/// A fit to the operators' own count, for the translations of one box.
double flops_for_box(int degree) { return 6e4 + 235 * std::pow(degree + 1, 3.2); }

/// What a box costs, in pairs.
double box_cost(const Job& job, const Tuning& tuning) {
  const Recipe recipe = recipe_for(job);
  const double* flops_for_pair =
      is_single(recipe.accuracy) ? tuning.flops_for_pair : tuning.double_flops_for_pair;
  return (flops_for_box(recipe.degree) + tuning.flops_for_upkeep) / flops_for_pair[job.gradient ? 1 : 0];
}

/// A leaf of `n` points costs each of them `27 n` pairs and a share of its box. This `n` is the cheapest.
double best_filling(const Job& job, const Tuning& tuning) { return std::sqrt(box_cost(job, tuning) / 27); }

}  // namespace

Recipe recipe_for(const Job& job) {
  const double tolerance = job.tolerance;
  const bool gradient = job.gradient;
  Recipe recipe;
  recipe.degree = job.degree > 0 ? job.degree : degree_for(tolerance, gradient);
  if (tolerance >= (gradient ? 3e-3 : 1e-3)) {
    recipe.accuracy = Accuracy::rough;
  } else if (tolerance >= least_single_tolerance) {
    recipe.accuracy = Accuracy::single;
  } else if (tolerance >= 1e-9) {
    recipe.accuracy = Accuracy::extended;
  }
  // Where it costs little, close pairs are kept well under the tolerance, and the guard is seldom in doubt.
  const double least = spoilt_distance(job, recipe.accuracy);
  recipe.close_distance = std::max(least, std::min(8 * least, 0.03));
  return recipe;
}

Recipe widened(Recipe recipe, bool charges_fit_single, int levels, int widest_gap) {
  // In box units a gradient falls by 4 with each level, and a pair's `1 / r^3` by 8 with each level of gap.
  const bool fits_single = charges_fit_single && levels <= 56 && widest_gap <= 30;
  if (is_single(recipe.accuracy) && !fits_single) recipe.accuracy = Accuracy::extended;
  if (widest_gap > 56) recipe.accuracy = Accuracy::unbounded;
  return recipe;
}

Accuracy direct_accuracy(double tolerance, bool input_fits_single) {
  // No guard follows a direct sum, and a field that cancels magnifies its rounding a hundredfold.
  if (input_fits_single && tolerance >= 1e-4) return Accuracy::single;
  return tolerance >= 1e-8 ? Accuracy::extended : Accuracy::full;
}

std::optional<PairPrecision> quick_probes(const Job& job, bool charges_fit_single, int levels, int leaves) {
  // Close pairs are slow, so they must reach no further than a few of the smallest leaves, or an eighth of
  // all.
  const double reach = std::max(8.0, std::cbrt(leaves / 33.0));
  const double close_distance = 4 * spoilt_distance(job, Accuracy::single);
  if (charges_fit_single && job.tolerance >= 1e-4 && close_distance <= std::ldexp(reach, -levels)) {
    return PairPrecision{Accuracy::single, close_distance};
  }
  return {};
}

int leaf_size_for(const Job& job, const Size& size, const Tuning& tuning) {
  if (job.leaf_size > 0) return job.leaf_size;
  // A few points still get a tree with a far field, where the multipole method is asked for by name.
  const double most = static_cast<double>(std::max(size.sources, size.targets)) / 20;
  return static_cast<int>(std::max(std::min(leaf_size_over_best * best_filling(job, tuning), most), 16.0));
}

int proxy_limit_for(const Job& job, const Tuning& tuning) {
  // A direct pair may serve both its ends, while each end needs proxies of its own, and their matrices.
  return (tuning.pairs_once ? 3 : 2) * sample_count(recipe_for(job).degree) + tuning.sources_for_proxies;
}

Method method_for(const Job& job, const Size& size, const Tuning& tuning) {
  const auto sources = static_cast<double>(size.sources);
  const auto targets = static_cast<double>(size.targets);
  if (sources * targets == 0) return Method::direct;
  if (job.method != Method::automatic) return job.method;
  if (job.degree > 0) return Method::fmm;
  const Recipe recipe = recipe_for(job);
  const double direct =
      sources * targets * (is_single(recipe.accuracy) ? 2.5 : 1) * (size.separate ? 1.6 : 1);
  // Near the crossover the tree has some dozens of leaves, most of them at its edge.
  const double for_point = 500 + 3 * host::harmonic_count(recipe.degree);
  const double fmm = tuning.pairs_for_start + 30 * box_cost(job, tuning) +
                     for_point * std::max(sources, targets) +
                     27 * best_filling(job, tuning) * std::min(sources, targets);
  return fmm < direct ? Method::fmm : Method::direct;
}

std::size_t bytes_for(const Job& job, const Size& size, const Tuning& tuning) {
  const auto points = static_cast<double>(size.sources + (size.separate ? size.targets : 0));
  double bytes = 24 * points + 8.0 * static_cast<double>(size.sources) +
                 (job.gradient ? 32.0 : 8.0) * static_cast<double>(size.targets);
  // The slices of a direct sum, which may be the guard's, each have a field.
  const bool by_multipoles = method_for(job, size, tuning) == Method::fmm;
  const double slices =
      std::min<double>(static_cast<double>(size.sources) / tuning.least_slice, tuning.most_slices);
  const double sliced_targets = by_multipoles ? 256 : static_cast<double>(size.targets);
  bytes += (job.gradient ? 32 : 8) *
           std::min<double>(slices * sliced_targets, tuning.direct_blocks * tuning.direct_targets);
  if (by_multipoles) {
    const Recipe recipe = recipe_for(job);
    const double number = is_single(recipe.accuracy) ? 4 : 8;
    const double full_leaves = points / leaf_size_for(job, size, tuning);
    const double expansions = 2 * number * host::harmonic_count(recipe.degree);
    const double operators = number * flops_for_box(recipe.degree) * 0.75;
    bytes += 8 * points + full_leaves * (3500 + 3.8 * expansions) + operators;
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace farfield
