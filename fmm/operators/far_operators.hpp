// The M2L matrices of the Laplace kernel, and the table of any kernel whose basis is of polynomials.
#pragma once

#include "fmm/operators/box_basis.hpp"
#include "fmm/operators/offsets.hpp"
#include "kernels/cpu/workers.hpp"

namespace farfield {

struct FarMatrices {
  /// For each of the distinct offsets: a row for each of the source's first coefficients, and a column for
  /// each of the target's.
  std::vector<MatrixXd> matrices;
  double negligible = 0;  ///< The squares that a row of a strip may lose.
};

/// The degree beyond which an offset's matrix is smaller than the nearest one's is at `degree`, with a
/// margin.
int degree_at(const Offset& offset, int degree);

FarMatrices laplace_matrices(const BoxBasis& basis, host::Workers& workers);

/// A matrix for each of the 56 offsets with no negative part, the farthest first.
template <class Real>
MatrixTable<Real> far_table(const BoxBasis& basis, FarMatrices far, TableShape shape, host::Workers& workers);

}  // namespace farfield
