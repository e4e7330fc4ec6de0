// The kernel between the samples of two boxes, as a product of two thin matrices.
#pragma once

#include <functional>

#include "fmm/kernel_spec.hpp"
#include "fmm/operators/offsets.hpp"

namespace farfield {

/// A kernel in the units of a box.
struct BoxKernel {
  KernelValues values;
  std::complex<double> wavenumber;

  /// At each of `points`, from `source`.
  [[nodiscard]] Eigen::VectorXcd between(const PointRows& points, const Eigen::RowVector3d& source) const;
};

/// From the target box's centre to the source box's.
Eigen::RowVector3d separation_of(const Offset& offset);

/// The kernel from source `j` to target `i` is the plain product of `at_targets.row(i)` and
/// `at_sources.row(j)`.
struct Cross {
  Eigen::MatrixXcd at_targets;
  Eigen::MatrixXcd at_sources;
};

/// Takes a row and a column of what is left at a time, until they add less than `allowed` to the root mean
/// square. It evaluates no other entries.
Cross cross_approximation(const BoxKernel& kernel, const PointRows& samples, const Offset& offset,
                          double allowed, const std::function<bool()>& stopping);

}  // namespace farfield
