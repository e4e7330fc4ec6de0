// Which levels of a tree have expansions, and what operators each of them needs.
//
// A kernel with a scale has operators of its own on each level. Boxes that are too many wavelengths wide have
// none, nor do those across which the kernel decays to nothing.
#pragma once

#include <cmath>
#include <vector>

#include "fmm/operators/operators.hpp"
#include "fmm/recipe.hpp"

namespace farfield {

/// Half widths of boxes, in the caller's units.
struct Reach {
  double widest_expansion = HUGE_VAL;
  double widest_proxies = HUGE_VAL;  ///< Up to here an expansion is as good at its weakest point as anywhere.
  bool smallest_root = false;        ///< The top levels cost more than ill-filled leaves would.
};

/// Throws where double precision cannot hold the kernel's phase across this extent.
void check_phase(const Job& job, double extent);

/// Whether a cloud of this extent is more wavelengths across than the multipole method takes.
bool is_too_wide(const Job& job, double extent);

[[noreturn]] void refuse_wavelengths(const Job& job, double extent);

/// `extent` is the widest that the expansions have to serve. `whole` is all the points'.
Reach reach_for(const Job& job, double extent, double whole);

/// What the host knows of a tree's levels. The bookmarks have an entry past the last level.
struct LevelCounts {
  double root_half_width = 0;
  std::vector<int> box_begin;
  std::vector<int> branch_begin;

  [[nodiscard]] int levels() const { return static_cast<int>(box_begin.size()) - 1; }
  [[nodiscard]] double half_width(int level) const { return std::ldexp(root_half_width, -level); }
  [[nodiscard]] int leaves_above(int level) const { return box_begin[level] - branch_begin[level]; }
};

/// Levels that share their operators.
struct Rung {
  int first_level = 0;
  int end_level = 0;
  OperatorRequest request;
};

/// The radians, or factors of e, by which the kernel changes over the distances that a pass rounds.
double phase_in_pass(const Job& job, const Reach& reach, const LevelCounts& counts);

/// The one rung of the Laplace kernel.
Rung single_rung(const Job& job, int degree, int levels, TableShape shape);

/// From the top down. It is empty where no level has expansions.
std::vector<Rung> ladder_for(const Job& job, int degree, const Reach& reach, const LevelCounts& counts,
                             TableShape shape, const Tuning& tuning);

}  // namespace farfield
