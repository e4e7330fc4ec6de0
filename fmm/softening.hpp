// What a softening asks of each level of a tree.
//
// A softened kernel is not harmonic, the less so the smaller a box is beside the softening. So each level's
// M2L takes all polynomials up to a degree of its own, and the lowest level's make the basis of the whole
// tree.
#pragma once

#include "fmm/ladder.hpp"

namespace farfield {

/// Throws where the field's gradient would leave a double's range.
void check_softening(const Job& job, double extent);

/// The half width below which a box meets no leaf through proxy points.
double narrowest_proxies(const Softening& softening);

/// How far a box must be from a leaf for the treecode to take it whole: beyond any knots that its polynomials
/// cannot follow.
double clearance_for(const Job& job);

/// The first rung has all but M2L, for all levels. The others have M2L alone, from level 2 down. Where they
/// end before the tree does, polynomials cannot follow the kernel, and the far lists must be summed directly.
std::vector<Rung> softened_ladder(const Job& job, int degree, double root_half_width, int levels,
                                  TableShape shape);

inline int first_level_without_m2l(const std::vector<Rung>& ladder) {
  return ladder.back().request.far ? ladder.back().end_level : 2;
}

/// Whether any tree can have such a level.
bool may_sum_far_lists(Job job, bool dipoles);

/// The treecode's one rung, for any kernel without a wavenumber.
Rung treecode_rung(const Job& job, int degree, double root_half_width, int levels, TableShape shape);

}  // namespace farfield
