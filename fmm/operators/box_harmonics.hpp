// The plain functions in which P2M and L2P work, as the set-up needs them: those of polynomials.hpp, or
// wave harmonics.
#pragma once

#include "fmm/operators/box_samples.hpp"
#include "kernels/range.hpp"

namespace farfield {

struct BoxHarmonics {
  int degree = 0;
  std::complex<double> wavenumber = {};  ///< In the units of the box.
  int full_degree = 0;                   ///< Without a wavenumber.

  [[nodiscard]] std::vector<int> parities() const;

  /// The polynomials of one family and degree, which a turn mixes: the harmonics, and then the others by
  /// rising degree.
  [[nodiscard]] std::vector<host::Run> groups() const;

  /// A row for each point, and a column for each function.
  [[nodiscard]] MatrixXd at(const PointRows& points) const;
  [[nodiscard]] MatrixXd slopes_at(const PointRows& points, int axis) const;

  /// The usual size of each function's coefficient in the field of a unit source at the nearest far box.
  [[nodiscard]] Eigen::VectorXd importance() const;
};

}  // namespace farfield
