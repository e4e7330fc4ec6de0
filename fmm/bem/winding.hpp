// Where points lie among the closed pieces of a mesh, from the static double layer of a constant.
#pragma once

#include "fmm/bem/problem.hpp"

namespace farfield::bem {

struct Whereabouts {
  double share;  ///< Of a small ball about the point that is in the domain: 0, 1, or on the surface something
                 ///< between.
  int region;
};

std::vector<Whereabouts> locate(const Machine& machine, const Problem& problem, const Surface& surface,
                                std::span<const Point> points);

/// Refuses pieces that cut through each other, or lie on each other.
void check_apart(const Machine& machine, const Surface& surface);

}  // namespace farfield::bem
