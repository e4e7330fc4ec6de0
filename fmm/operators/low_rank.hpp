// Splits a matrix into two thin factors.
#pragma once

#include <Eigen/Core>

namespace farfield {

/// `first * second`. Where `second` is empty, `first` is the whole matrix.
struct Factors {
  Eigen::MatrixXd first;
  Eigen::MatrixXd second;
};

/// Factors whose product is within about `cut` of `matrix` in the Frobenius norm. Their rank is a multiple of
/// `rank_step`, since a part of a SIMD pack costs as much as the whole. A matrix that is cheaper to apply
/// whole is left so.
Factors factorise(const Eigen::MatrixXd& matrix, double cut, int rank_step);

}  // namespace farfield
