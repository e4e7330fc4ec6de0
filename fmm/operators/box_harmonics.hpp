// The plain functions in which P2M and L2P work, as the set-up needs them: solid or wave harmonics.
#pragma once

#include "fmm/operators/box_samples.hpp"

namespace farfield {

struct BoxHarmonics {
  int degree = 0;
  std::complex<double> wavenumber = {};  ///< In the units of the box.

  [[nodiscard]] std::vector<int> parities() const;

  /// A row for each point, and a column for each function.
  [[nodiscard]] MatrixXd at(const PointRows& points) const;
  [[nodiscard]] MatrixXd slopes_at(const PointRows& points, int axis) const;

  /// The usual size of each function's coefficient in the field of a unit source at the nearest far box.
  [[nodiscard]] Eigen::VectorXd importance() const;
};

}  // namespace farfield
