#include "fmm/operators/low_rank.hpp"

#include <algorithm>

namespace farfield {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// Orthonormal columns that span `rest` to within `cut`: Gram-Schmidt, the largest column first. Unlike a
/// library's QR it stops there, which is a small share of the work.
MatrixXd column_space(MatrixXd rest, double cut, int rank_step) {
  MatrixXd space(rest.rows(), std::min(rest.rows(), rest.cols()));
  Eigen::VectorXd squares = rest.colwise().squaredNorm();
  Index rank = 0;
  for (; rank < space.cols(); ++rank) {
    Index largest = 0;
    if (squares.maxCoeff(&largest) == 0) break;
    if (rank > 0 && rank % rank_step == 0 && squares.sum() <= cut * cut) break;
    Eigen::VectorXd next = rest.col(largest).normalized();
    next -= space.leftCols(rank) * (space.leftCols(rank).transpose() * next);
    space.col(rank) = next.normalized();
    for (Index column = 0; column < rest.cols(); ++column) {
      rest.col(column) -= space.col(rank).dot(rest.col(column)) * space.col(rank);
      squares[column] = rest.col(column).squaredNorm();
    }
  }
  return space.leftCols(rank);
}

}  // namespace

Factors factorise(const MatrixXd& matrix, double cut, int rank_step) {
  // Going from columns to rows and back (Stewart's QLP) comes close to the singular vectors.
  const MatrixXd columns = column_space(matrix, cut / 4, rank_step);
  const MatrixXd rows = column_space(matrix.transpose() * columns, 0, 1);
  const MatrixXd first = column_space(matrix * rows, cut, rank_step);
  if (first.cols() * (matrix.rows() + matrix.cols()) >= matrix.size()) return {matrix, {}};
  return {first, first.transpose() * matrix};
}

}  // namespace farfield
