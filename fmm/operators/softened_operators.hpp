// The M2L matrices of a softened kernel, on a basis that is orthonormal throughout the box.
//
// The kernel depends on the difference of two points alone, so one grid of differences tells all of it. From
// there it goes to Chebyshev polynomials of both points, an axis at a time, and from those to the basis.
#pragma once

#include "fmm/kernel_spec.hpp"
#include "fmm/operators/far_operators.hpp"

namespace farfield {

/// `softening` is in the units of the box.
FarMatrices softened_matrices(const BoxBasis& basis, const Softening& softening, host::Workers& workers);

}  // namespace farfield
