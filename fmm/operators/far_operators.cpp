#include "fmm/operators/far_operators.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "kernels/solid_harmonics.hpp"
#include "tree/boxes.hpp"

namespace farfield {
namespace {

/// What a row of a strip may lose, as a share of the highest degree's part of the nearest matrix, for each of
/// that degree's functions. A larger share saves work, and gives errors that the degree alone would not have.
constexpr double cut_share = 0.1;

MatrixXd far_matrix(const BoxBasis& basis, const Offset& offset) {
  constexpr Eigen::Index columns_in_cache = 48;
  const PointRows& samples = basis.samples().points;
  const Eigen::Index octant_size = samples.rows() / 8;
  // The offset is its own mirror image along an axis where it is 0, so those octants differ only in signs.
  const int even_axes = (offset[1] == 0 ? 2 : 0) | (offset[2] == 0 ? 4 : 0);
  MatrixXd target_coefficients(basis.size(), samples.rows());
  for (int octant = 0; octant < 8; ++octant) {
    auto columns = target_coefficients.middleCols(octant * octant_size, octant_size);
    if ((octant & even_axes) != 0) {
      Eigen::VectorXd signs(basis.size());
      for (int row = 0; row < basis.size(); ++row)
        signs[row] = reflection_sign(basis.parities()[row], octant & even_axes);
      columns = signs.asDiagonal() *
                target_coefficients.middleCols((octant & ~even_axes) * octant_size, octant_size);
      continue;
    }
    for (Eigen::Index first = 0; first < octant_size; first += columns_in_cache) {
      const Eigen::Index count = std::min(columns_in_cache, octant_size - first);
      MatrixXd kernel(samples.rows(), count);
      for (Eigen::Index column = 0; column < count; ++column) {
        const auto apart = [&](int axis) {
          return samples.col(axis).array() -
                 (samples(octant * octant_size + first + column, axis) + 2 * offset[axis]);
        };
        kernel.col(column) = (apart(0).square() + apart(1).square() + apart(2).square()).sqrt().inverse();
      }
      columns.middleCols(first, count) = basis.project(std::move(kernel));
    }
  }
  return basis.project(target_coefficients.transpose());
}

/// The squared norm of the entries that need degree `n` at one end or the other, and no higher.
double shell_squares(const MatrixXd& matrix, int n) {
  return matrix.block(n * n, 0, 2 * n + 1, host::harmonic_count(n)).squaredNorm() +
         matrix.block(0, n * n, n * n, 2 * n + 1).squaredNorm();
}

/// Farther boxes need fewer degrees.
MatrixXd trimmed(const MatrixXd& matrix, int degree, double negligible) {
  while (degree > 1 && shell_squares(matrix, degree) <= negligible) --degree;
  return matrix.topLeftCorner(host::harmonic_count(degree), host::harmonic_count(degree));
}

/// `rows * turn^T`, for a `turn` that mixes only functions of one group, and a quarter of those.
MatrixXd turn_columns(const MatrixXd& turn, const std::vector<host::Run>& groups, const MatrixXd& rows) {
  MatrixXd turned = MatrixXd::Zero(rows.rows(), rows.cols());
  for (int group = 0, first = 0; first < rows.cols(); first += groups[group++].size()) {
    const int end = first + groups[group].size();
    for (int to = first; to < end; ++to) {
      for (int from = first; from < end; ++from) {
        if (turn(to, from) != 0) turned.col(to) += turn(to, from) * rows.col(from);
      }
    }
  }
  return turned;
}

}  // namespace

int degree_at(const Offset& offset, int degree) {
  const double share = offset[0] == 3 ? 0.62 : offset[1] == 2 ? 0.78 : 1;
  return std::min(degree, static_cast<int>(share * degree + 2));
}

FarMatrices laplace_matrices(const BoxBasis& basis, host::Workers& workers) {
  const int degree = basis.harmonics().degree;
  const std::vector<Offset> offsets = distinct_offsets();
  std::map<int, BoxBasis> bases{{degree, basis}};
  for (const Offset& offset : offsets) {
    if (const int own = degree_at(offset, degree); !bases.contains(own))
      bases.emplace(own, basis.coarser(own));
  }
  FarMatrices far{std::vector<MatrixXd>(offsets.size())};
  workers.run(static_cast<int>(offsets.size()), [&](int index, int /*worker*/) {
    far.matrices[index] = far_matrix(bases.at(degree_at(offsets[index], degree)), offsets[index]);
  });
  // Below the rounding of the matrices themselves there is only noise.
  far.negligible =
      std::max(cut_share * cut_share * shell_squares(far.matrices[0], degree) / (2 * degree + 1), 1e-32);
  for (std::size_t index = 0; index < offsets.size(); ++index)
    far.matrices[index] = trimmed(far.matrices[index], degree_at(offsets[index], degree), far.negligible);
  return far;
}

template <class Real>
MatrixTable<Real> far_table(const BoxBasis& basis, FarMatrices far, TableShape shape,
                            host::Workers& workers) {
  std::vector<Turn> orders{{0, 1, 2}};
  for (Turn order = orders[0]; std::ranges::next_permutation(order).found;) orders.push_back(order);
  std::vector<MatrixXd> turns(orders.size());
  workers.run(static_cast<int>(orders.size()) - 1, [&](int part, int /*worker*/) {
    turns[part + 1] = basis.after_turn(orders[part + 1]).transpose();
  });

  const std::vector<Offset> offsets = distinct_offsets();
  const std::vector<host::Run> groups = basis.harmonics().groups();
  TableBuilder<Real> builder(shape, {basis.parities(), basis.parities(), 8, host::far_cells});
  for (auto index = std::ssize(offsets) - 1; index >= 0; --index) {
    const MatrixXd matrix = std::move(far.matrices[index]);
    for (const auto& [offset, axes] : turns_of(offsets[index])) {
      workers.throw_if_stopped();
      const auto order = std::ranges::find(orders, axes) - orders.begin();
      const auto turned = [&](const MatrixXd& rows) {
        return turn_columns(turns[order], groups, rows.transpose());
      };
      builder.add(order == 0 ? matrix : turned(turned(matrix)), images_of(offset), far.negligible);
    }
  }
  return builder.finish();
}

template MatrixTable<float> far_table(const BoxBasis&, FarMatrices, TableShape, host::Workers&);
template MatrixTable<double> far_table(const BoxBasis&, FarMatrices, TableShape, host::Workers&);

}  // namespace farfield
