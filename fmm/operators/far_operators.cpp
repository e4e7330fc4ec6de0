#include "fmm/operators/far_operators.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "fmm/operators/table_builder.hpp"
#include "kernels/cpu/workers.hpp"
#include "kernels/solid_harmonics.hpp"

namespace farfield {
namespace {

using Offset = std::array<int, 3>;

/// What compression may lose at each offset, as a share of the highest degree's part of the nearest matrix.
/// A larger share gives lower ranks, and errors that the degree alone would not have.
constexpr double cut_share = 0.1;

/// The offsets with `3 >= x >= y >= z >= 0` that do not touch, the nearest first.
std::vector<Offset> distinct_offsets() {
  std::vector<Offset> offsets;
  for (int x = 2; x <= 3; ++x) {
    for (int y = 0; y <= x; ++y) {
      for (int z = 0; z <= y; ++z) offsets.push_back({x, y, z});
    }
  }
  std::ranges::stable_sort(offsets, {},
                           [](const Offset& t) { return t[0] * t[0] + t[1] * t[1] + t[2] * t[2]; });
  return offsets;
}

/// A row for each of the source's coefficients, and a column for each of the target's.
MatrixXd far_matrix(const BoxBasis& basis, const Offset& offset) {
  constexpr Eigen::Index columns_in_cache = 48;
  const PointRows& samples = basis.samples();
  MatrixXd target_coefficients(basis.size(), samples.rows());
  for (Eigen::Index first = 0; first < samples.rows(); first += columns_in_cache) {
    MatrixXd kernel(samples.rows(), std::min(columns_in_cache, samples.rows() - first));
    for (Eigen::Index column = 0; column < kernel.cols(); ++column) {
      const auto apart = [&](int axis) {
        return samples.col(axis).array() - (samples(first + column, axis) + 2 * offset[axis]);
      };
      kernel.col(column) = (apart(0).square() + apart(1).square() + apart(2).square()).sqrt().inverse();
    }
    const Eigen::Index columns = kernel.cols();
    target_coefficients.middleCols(first, columns) = basis.project(std::move(kernel));
  }
  return basis.project(target_coefficients.transpose());
}

/// The squared norm of the entries that need degree `n` at one end or the other, and no higher.
double shell_squares(const MatrixXd& matrix, int n) {
  return matrix.block(n * n, 0, 2 * n + 1, host::harmonic_count(n)).squaredNorm() +
         matrix.block(0, n * n, n * n, 2 * n + 1).squaredNorm();
}

/// Farther boxes need fewer degrees, and at any offset only a few combinations of them reach across.
Factors compress(const MatrixXd& matrix, int degree, double cut) {
  double dropped = shell_squares(matrix, degree);
  while (degree > 1 && dropped <= cut * cut) dropped += shell_squares(matrix, --degree);
  const int size = host::harmonic_count(degree);
  return factorise(matrix.topLeftCorner(size, size), cut, strip_width);
}

/// `turn * rows`, for a `turn` that mixes only functions of one degree.
MatrixXd turn_rows(const MatrixXd& turn, MatrixXd rows) {
  for (int n = 0; n * n < rows.rows(); ++n) {
    rows.middleRows(n * n, 2 * n + 1) =
        turn.block(n * n, n * n, 2 * n + 1, 2 * n + 1) * rows.middleRows(n * n, 2 * n + 1);
  }
  return rows;
}

Factors turn_factors(const MatrixXd& turn, Factors factors) {
  factors.first = turn_rows(turn, factors.first);
  MatrixXd& last = factors.second.size() > 0 ? factors.second : factors.first;
  last = turn_rows(turn, last.transpose()).transpose();
  return factors;
}

/// Adds a term for each mirror image of an offset with no negative part.
void add_mirror_terms(MatrixTable& table, int matrix, const Offset& offset) {
  for (int reflection = 0; reflection < 8; ++reflection) {
    Term term{matrix, reflection, 0xFF};
    for (int axis = 0; axis < 3; ++axis) {
      constexpr unsigned upper_half[] = {0xAA, 0xCC, 0xF0};
      const bool mirrored = (reflection >> axis & 1) != 0;
      term.offset[axis] = mirrored ? -offset[axis] : offset[axis];
      if (mirrored && offset[axis] == 0) term.octants = 0;
      // Three widths away is beyond the parent's neighbours, except from its other side.
      if (offset[axis] == 3) term.octants &= mirrored ? upper_half[axis] : ~upper_half[axis];
    }
    if (term.octants != 0) table.terms.push_back(term);
  }
}

}  // namespace

MatrixTable far_table(const BoxBasis& basis, int degree, const DeviceSettings& settings) {
  std::vector<Offset> orders{{0, 1, 2}};
  for (Offset order = orders[0]; std::ranges::next_permutation(order).found;) orders.push_back(order);
  const std::vector<Offset> offsets = distinct_offsets();
  const auto offset_count = static_cast<int>(offsets.size());

  host::Workers workers(settings);
  std::vector<MatrixXd> matrices(offsets.size());
  std::vector<MatrixXd> turns(orders.size());
  workers.run(offset_count + static_cast<int>(orders.size()), [&](int part, int /*worker*/) {
    if (part < offset_count) {
      matrices[part] = far_matrix(basis, offsets[part]);
    } else {
      PointRows moved(basis.samples().rows(), 3);
      for (int axis = 0; axis < 3; ++axis) {
        moved.col(orders[part - offset_count][axis]) = basis.samples().col(axis);
      }
      turns[part - offset_count] = basis.after_map(moved);
    }
  });
  // Below the rounding of the matrices themselves there is only noise, which has full rank.
  const double cut = std::max(cut_share * std::sqrt(shell_squares(matrices[0], degree)), 2e-15);
  std::vector<Factors> factors(offsets.size());
  workers.run(offset_count,
              [&](int part, int /*worker*/) { factors[part] = compress(matrices[part], degree, cut); });

  MatrixTable table;
  table.octants = 8;
  for (int index = offset_count - 1; index >= 0; --index) {
    std::map<Offset, std::size_t> images;
    for (std::size_t order = 0; order < orders.size(); ++order) {
      const auto& [x, y, z] = orders[order];
      images.emplace(Offset{offsets[index][x], offsets[index][y], offsets[index][z]}, order);
    }
    for (const auto& [image, order] : images) {
      add_mirror_terms(table, add_matrix(table, turn_factors(turns[order], factors[index])), image);
    }
  }
  return table;
}

}  // namespace farfield
