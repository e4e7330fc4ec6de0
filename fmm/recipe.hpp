// From a tolerance to everything that the user is never asked: method, degree, precision and leaf size.
// All of it depends on the call's input and the kind of device alone.
#pragma once

#include <cstddef>
#include <optional>

#include "kernels/accuracy.hpp"
#include "kernels/tuning.hpp"

namespace farfield {

enum class Method { automatic, fmm, direct };

/// A plan's options, checked.
struct Job {
  bool gradient = false;
  double tolerance = 0;
  Method method = Method::automatic;
  int degree = 0;     ///< Or 0, for the tolerance to decide.
  int leaf_size = 0;  ///< Likewise.
};

/// The counts of a sum.
struct Size {
  std::size_t sources = 0;
  std::size_t targets = 0;
  bool separate = false;  ///< The targets are not the sources.

  bool operator==(const Size&) const = default;
};

/// How one pass of the multipole method runs.
struct Recipe {
  int degree = 0;
  Accuracy accuracy = Accuracy::full;
  double close_distance = 0;  ///< In a leaf's frame.
};

/// The recipe whose error on ordinary points is a few times below the job's tolerance.
Recipe recipe_for(const Job& job);

/// The same, with a number type whose range holds these charges, a tree of this depth, and these steps
/// between levels.
Recipe widened(Recipe recipe, bool charges_fit_single, int levels, int widest_gap);

/// The direct sum's arithmetic. Single precision needs differences of positions to be exact in it,
/// and charges within its range of each other.
Accuracy direct_accuracy(double tolerance, bool input_fits_single);

/// Single precision for the direct sum that checks a result, where it suits the job and the tree.
std::optional<PairPrecision> quick_probes(const Job& job, bool charges_fit_single, int levels, int leaves);

int leaf_size_for(const Job& job, const Size& size, const Tuning& tuning);

/// Proxy points stand in for a box that has more points than this.
int proxy_limit_for(const Job& job, const Tuning& tuning);

/// Never `automatic`.
Method method_for(const Job& job, const Size& size, const Tuning& tuning);

/// About what a plan holds on its device, with room for an uneven tree.
std::size_t bytes_for(const Job& job, const Size& size, const Tuning& tuning);

}  // namespace farfield
