// Restarted GMRES, for several right-hand sides in step. Its vectors stay on the device.
#pragma once

#include "fmm/bem/machine.hpp"

namespace farfield::bem {

/// How far one right-hand side has got.
struct Convergence {
  int iterations = 0;
  double residual = 1;  ///< Over the size of the solution.
  /// The least singular value that the iteration has met, or that is known. The error is about the residual
  /// over this.
  double least_gain = 1;
  bool done = false;
};

struct LinearSystem {
  /// `y = A x`, for the whole batch. `A` is preconditioned, so that most of its eigenvalues are near 1.
  std::function<void(const double* x, double* y)> apply;
  int length;
  Batch batch;
};

/// Improves `x` until its relative error is about `tolerance`. It starts at 0 where `progress` has no
/// iterations yet. Throws at the machine's limit of iterations.
void gmres(const Machine& machine, const LinearSystem& system, const double* b, double* x, double tolerance,
           std::span<Convergence> progress);

}  // namespace farfield::bem
