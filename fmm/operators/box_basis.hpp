// Solid harmonics made orthonormal on sample points that cover the faces of the box [-1, 1]^3.
//
// The basis keeps the harmonics' order and their parity along each axis: function `k` is a mix of the
// harmonics up to `k` that share its parity. So a reflection only changes signs, a permutation of the axes
// mixes functions of one degree, and each parity class is worked out on one octant of the samples.
#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

namespace farfield {

using Eigen::MatrixXd;
using PointRows = Eigen::Matrix<double, Eigen::Dynamic, 3>;

class BoxBasis {
 public:
  explicit BoxBasis(int degree);

  /// The first functions of this basis on the fewer samples that a lower degree needs. It only projects.
  [[nodiscard]] BoxBasis coarser(int degree) const;

  [[nodiscard]] int size() const { return static_cast<int>(parities_.size()); }
  [[nodiscard]] const std::vector<int>& parities() const { return parities_; }

  /// The first octant's points, then their images under each reflection.
  [[nodiscard]] const PointRows& samples() const { return samples_; }

  /// Column `k` holds function `k`'s coefficients in the plain harmonics.
  [[nodiscard]] const MatrixXd& in_harmonics() const { return in_harmonics_; }

  /// The least-squares coefficients of each column of values at the samples.
  [[nodiscard]] MatrixXd project(MatrixXd values) const;

  /// The matrix that `project` applies.
  [[nodiscard]] MatrixXd projection() const;

  /// Column `k` holds the coefficients of function `k` taken at `moved`, the samples under an affine map.
  [[nodiscard]] MatrixXd after_map(const PointRows& moved) const;

  /// The same for a permutation of the axes, which takes each parity class to one other.
  [[nodiscard]] MatrixXd after_turn(const std::array<int, 3>& order) const;

 private:
  struct ParityClass {
    std::vector<int> members;
    MatrixXd projection;  ///< From the signed sum of a function's eight mirror images.
    MatrixXd in_harmonics;
    MatrixXd from_harmonics;  ///< Its inverse.
  };

  [[nodiscard]] MatrixXd harmonics_at(const PointRows& points) const;

  int degree_;
  std::vector<int> parities_;
  PointRows samples_;
  MatrixXd in_harmonics_;
  std::array<ParityClass, 8> classes_;
};

}  // namespace farfield
