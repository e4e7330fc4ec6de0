// A sparse approximate inverse of Galerkin's equations. Each block of neighbouring unknowns has the rows of
// the exact inverse on a wider neighbourhood.
#pragma once

#include "fmm/bem/galerkin/weak_system.hpp"

namespace farfield::bem {

struct BlockSizes {
  int bands;          ///< The most in a block.
  int neighbourhood;  ///< Its unknowns, those of the block among them.
};

/// On the host. It takes each unknown's equation to be the residual of the same number.
Sparse block_inverse(const Machine& machine, const WeakSystem& system, const std::vector<int>& unknowns,
                     BlockSizes sizes);

}  // namespace farfield::bem
