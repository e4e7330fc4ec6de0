#include "fmm/operators/cross_approximation.hpp"

#include "kernels/arithmetic.hpp"

namespace farfield {
namespace {

/// The first columns of `matrix`, each times its weight.
void subtract(const Eigen::MatrixXcd& matrix, const Eigen::VectorXcd& weights, Eigen::VectorXcd& from) {
  dense().subtract_product(view_of(matrix.leftCols(weights.size())), weights.data(), from.data());
}

}  // namespace

Eigen::VectorXcd BoxKernel::between(const PointRows& points, const Eigen::RowVector3d& source) const {
  const auto apart = [&](int axis) { return points.col(axis).array() - source[axis]; };
  const Eigen::VectorXd distances = (apart(0).square() + apart(1).square() + apart(2).square()).sqrt();
  Eigen::VectorXcd result(points.rows());
  values(wavenumber, distances.data(), result.size(), result.data());
  return result;
}

Eigen::RowVector3d separation_of(const Offset& offset) {
  return {2.0 * offset[0], 2.0 * offset[1], 2.0 * offset[2]};
}

Cross cross_approximation(const BoxKernel& kernel, const PointRows& samples, const Offset& offset,
                          double allowed, const std::function<bool()>& stopping) {
  // One row can be all but done while others are not, so the end takes this many in a row, chosen at random.
  constexpr int witnesses = 3;
  const Eigen::Index count = samples.rows();
  const Eigen::RowVector3d apart = separation_of(offset);
  Cross cross;
  auto& [columns, rows] = cross;
  Eigen::Index rank = 0;
  Eigen::Index target = 0;
  (samples * apart.transpose()).maxCoeff(&target);
  for (int small = 0, draws = 0; small < witnesses && rank < count / 2 && !stopping();) {
    if (rank == columns.cols()) {
      columns.conservativeResize(count, rank + 32);
      rows.conservativeResize(count, rank + 32);
    }
    Eigen::VectorXcd row = kernel.between(samples, samples.row(target) - apart);
    subtract(rows, columns.row(target).head(rank), row);
    Eigen::Index source = 0;
    row.cwiseAbs2().maxCoeff(&source);
    Eigen::VectorXcd column = kernel.between(samples, samples.row(source) + apart);
    subtract(columns, rows.row(source).head(rank), column);
    // A pivot far below its column's largest entry would magnify the rest, so that entry's row is taken
    // instead.
    Eigen::Index best = 0;
    const double largest = column.cwiseAbs2().maxCoeff(&best);
    const double pivot = std::norm(row[source]);
    const bool negligible =
        column.norm() < allowed * std::sqrt(count) ||
        (largest <= 4 * pivot &&
         column.norm() * row.norm() < allowed * std::sqrt(pivot) * static_cast<double>(count));
    if (negligible || (best == target && largest > 4 * pivot)) {
      ++small;
      target = static_cast<Eigen::Index>(host::scramble(draws++) % count);
    } else if (largest > 4 * pivot) {
      target = best;
    } else {
      small = 0;
      columns.col(rank) = column * (1.0 / row[source]);
      rows.col(rank++) = row;
      column[target] = 0;
      column.cwiseAbs2().maxCoeff(&target);
    }
  }
  columns.conservativeResize(count, rank);
  rows.conservativeResize(count, rank);
  return cross;
}

}  // namespace farfield
