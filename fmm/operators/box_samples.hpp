// The points at which a box [-1, 1]^3 is sampled, and its proxy points.
#pragma once

#include <Eigen/Core>
#include <array>
#include <complex>
#include <vector>

#include "fmm/operators/dense.hpp"

namespace farfield {

using Eigen::MatrixXd;
using PointRows = Eigen::Matrix<double, Eigen::Dynamic, 3>;

inline MatrixXd product(const Eigen::Ref<const MatrixXd>& a, const Eigen::Ref<const MatrixXd>& b) {
  MatrixXd result(a.rows(), b.cols());
  dense().multiply(view_of(a), view_of(b), result.data());
  return result;
}

/// An order of the axes: a point `x` turns into `(x[order[0]], x[order[1]], x[order[2]])`.
using Turn = std::array<int, 3>;

struct BoxSamples {
  /// Gauss points that cover the faces. Waves get a second shell inside where the faces alone would not tell
  /// them apart: near the box's resonances, or with two families of harmonics.
  static BoxSamples on_faces(int degree, std::complex<double> wavenumber = 0);

  /// A grid of Chebyshev points, on which the Chebyshev polynomials up to this degree are orthogonal.
  static BoxSamples in_volume(int degree);

  /// Few points that tell the functions of polynomials.hpp apart: a shell for each family. `drawn_in` suits
  /// points that only ever stand for sources.
  static BoxSamples on_shells(int degree, int full_degree, bool drawn_in);

  PointRows points;              ///< The first octant's, then their images under each reflection.
  Eigen::VectorXd root_weights;  ///< In one octant. Their squares add up to 1.

  [[nodiscard]] Eigen::Index octant_size() const { return root_weights.size(); }

  /// For each point, the one that turns into it.
  [[nodiscard]] std::vector<int> origins(const Turn& turn) const;
};

}  // namespace farfield
