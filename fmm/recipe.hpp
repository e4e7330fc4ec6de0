// From a tolerance to everything that the user is never asked: method, degree, precision and leaf size.
// All of it depends on the call's input and the kind of device alone.
#pragma once

#include <cstddef>
#include <optional>

#include "fmm/kernel_spec.hpp"
#include "kernels/accuracy.hpp"
#include "kernels/layout.hpp"
#include "kernels/tuning.hpp"

namespace farfield {

enum class Method { automatic, fmm, treecode, direct };

inline constexpr const char* method_names[] = {"auto", "fmm", "treecode", "direct"};

constexpr const char* name_of(Method method) { return method_names[static_cast<int>(method)]; }

/// A plan's options, checked.
struct Job {
  KernelSpec kernel;
  int order = 0;  ///< As in `Layout`.
  double tolerance = 0;
  Method method = Method::automatic;
  int degree = 0;     ///< Or 0, for the tolerance to decide.
  int leaf_size = 0;  ///< Likewise.
  int sets = 1;       ///< In a pass, as the tree is to expect.
  double sums = 1;    ///< That share the operators' set-up.
  bool normwise = false;
  bool dipoles = false;   ///< Known only once the tree is built.
  bool one_sign = false;  ///< Likewise, and only to the treecode.

  [[nodiscard]] bool is_guarded() const { return degree == 0 && !normwise; }
  [[nodiscard]] int derivatives() const { return derivatives_in(kernel.family, order, dipoles); }
};

/// A direct sum that nobody asked for may take some seconds, but not hours.
inline constexpr double most_unasked_pairs = 1e10;

/// With a softening, beyond these degrees a level's M2L would take gigabytes, or would gain no more across a
/// knot of the spline.
inline constexpr int most_full_degree = 30;
inline constexpr int most_degree_at_knots = 16;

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
  double opening =
      0;  ///< The treecode opens a box whose centre is within about so many half widths of a leaf.
};

/// What the arithmetic has to hold.
struct Ranges {
  bool strengths_fit_single = true;
  int levels = 0;
  int widest_gap = 0;  ///< Between the levels of boxes that meet.
  double phase = 0;    ///< The kernel magnifies the rounding of a distance this many times.
};

/// Whether a float holds strengths that span so many powers of two.
bool fits_single(const Job& job, int span);

/// The recipe whose error on ordinary points is a few times below the job's tolerance.
Recipe recipe_for(const Job& job, const Ranges& ranges = {});

/// The arithmetic of a vector kernel's scalar fields, whose rounding is magnified as they are combined.
Accuracy scalar_accuracy(const Job& job, Accuracy of_pairs, double magnification, int levels);

/// The most magnification that double precision bears.
double most_magnification(const Job& job);

/// The direct sum's arithmetic. Single precision needs differences of positions to be exact in it,
/// and strengths within its range of each other.
Accuracy direct_accuracy(double tolerance, double phase, bool input_fits_single);

/// Single precision for the direct sum that checks a result, where it suits the job and the tree.
std::optional<PairPrecision> quick_probes(const Job& job, const Ranges& ranges, int leaves);

/// How many sets go through the passes together.
int sets_in_pass(const Layout& one_set, const Size& size);

int leaf_size_for(const Job& job, const Size& size, const Tuning& tuning);

/// Proxy points stand in for a box that has more points than this.
int proxy_limit_for(const Job& job, const Tuning& tuning);

/// Never `automatic`. Without the points' `extent`, they count as well under a wavelength across.
Method method_for(const Job& job, const Size& size, const Tuning& tuning, double extent = 0, int levels = 5);

/// About what a plan holds on its device, with room for an uneven tree.
std::size_t bytes_for(const Job& job, const Layout& layout, const Size& size, const Tuning& tuning);

}  // namespace farfield
