#include "fmm/operators/box_basis.hpp"

#include <Eigen/QR>
#include <cmath>
#include <numbers>
#include <utility>

#include "fmm/operators/operators.hpp"
#include "kernels/solid_harmonics.hpp"

namespace farfield {
namespace {

struct GaussNode {
  double place;
  double weight;
};

/// The positive nodes of the Gauss-Legendre rule with an even number of them, by Newton's method.
std::vector<GaussNode> positive_gauss_nodes(int count) {
  std::vector<GaussNode> nodes;
  for (int index = 0; index < count / 2; ++index) {
    double x = std::cos(std::numbers::pi * (index + 0.75) / (count + 0.5));
    double slope = 1;
    for (int step = 0; step < 8; ++step) {
      double lower = 1;
      double value = x;
      for (int n = 2; n <= count; ++n) {
        lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
      }
      slope = count * (x * value - lower) / (x * x - 1);
      x -= value / slope;
    }
    nodes.push_back({x, 2 / ((1 - x * x) * slope * slope)});
  }
  return nodes;
}

}  // namespace

BoxBasis::BoxBasis(int degree) : degree_(degree), parities_(host::harmonic_count(degree)) {
  for (int n = 0; n <= degree; ++n) {
    for (int m = -n; m <= n; ++m) parities_[host::harmonic_index(n, m)] = host::harmonic_parity(n, m);
  }
  for (int index = 0; index < size(); ++index) classes_[parities_[index]].members.push_back(index);

  const std::vector<GaussNode> nodes = positive_gauss_nodes(samples_along_edge(degree));
  const int octant_size = sample_count(degree) / 8;
  samples_.resize(sample_count(degree), 3);
  Eigen::VectorXd root_weights(octant_size);
  for (int face = 0, row = 0; face < 3; ++face) {
    for (const GaussNode& u : nodes) {
      for (const GaussNode& v : nodes) {
        samples_(row, face) = 1;
        samples_(row, (face + 1) % 3) = u.place;
        samples_(row, (face + 2) % 3) = v.place;
        root_weights[row++] = std::sqrt(u.weight * v.weight);
      }
    }
  }
  root_weights.normalize();
  for (int reflection = 1; reflection < 8; ++reflection) {
    for (int axis = 0; axis < 3; ++axis) {
      samples_.col(axis).segment(reflection * octant_size, octant_size) =
          samples_.col(axis).head(octant_size) * reflection_sign(1 << axis, reflection);
    }
  }

  const MatrixXd weighted = root_weights.asDiagonal() * harmonics_at(samples_.topRows(octant_size));
  in_harmonics_.setZero(size(), size());
  for (ParityClass& parity : classes_) {
    const auto count = static_cast<Eigen::Index>(parity.members.size());
    if (count == 0) continue;
    const Eigen::HouseholderQR<MatrixXd> qr(weighted(Eigen::all, parity.members));
    const MatrixXd orthonormal = qr.householderQ() * MatrixXd::Identity(octant_size, count);
    parity.projection = orthonormal.transpose() * root_weights.asDiagonal() / 8;
    parity.from_harmonics = qr.matrixQR().topRows(count).triangularView<Eigen::Upper>();
    parity.in_harmonics =
        parity.from_harmonics.triangularView<Eigen::Upper>().solve(MatrixXd::Identity(count, count));
    in_harmonics_(parity.members, parity.members) = parity.in_harmonics;
  }
}

BoxBasis BoxBasis::coarser(int degree) const {
  BoxBasis coarse(degree);
  for (int parity = 0; parity < 8; ++parity) {
    ParityClass& own = coarse.classes_[parity];
    const auto count = static_cast<Eigen::Index>(own.members.size());
    if (count == 0) continue;
    const MatrixXd change =
        MatrixXd(classes_[parity].from_harmonics.topLeftCorner(count, count)) * own.in_harmonics;
    own.projection = change * own.projection;
  }
  return coarse;
}

MatrixXd BoxBasis::harmonics_at(const PointRows& points) const {
  const std::vector<double> recurrence = host::harmonic_recurrence(degree_);
  const host::SolidHarmonics<double> harmonics{degree_, recurrence.data()};
  MatrixXd values(size(), points.rows());
  for (Eigen::Index point = 0; point < points.rows(); ++point) {
    const double position[3][1] = {{points(point, 0)}, {points(point, 1)}, {points(point, 2)}};
    harmonics.moments(position, {1.0}, [&](int index, double value) { values(index, point) = value; });
  }
  return values.transpose();
}

MatrixXd BoxBasis::project(MatrixXd values) const {
  const Eigen::Index octant_size = samples_.rows() / 8;
  // A Walsh-Hadamard transform over the mirror images leaves each parity's part in that parity's rows.
  for (Eigen::Index column = 0; column < values.cols(); ++column) {
    for (Eigen::Index apart = octant_size; apart < values.rows(); apart *= 2) {
      for (double* even = &values(0, column); even < &values(0, column) + values.rows(); even += 2 * apart) {
        for (Eigen::Index row = 0; row < apart; ++row) {
          const double mirrored = even[row + apart];
          even[row + apart] = even[row] - mirrored;
          even[row] += mirrored;
        }
      }
    }
  }
  MatrixXd coefficients(size(), values.cols());
  for (int parity = 0; parity < 8; ++parity) {
    if (classes_[parity].members.empty()) continue;
    const MatrixXd part = classes_[parity].projection * values.middleRows(parity * octant_size, octant_size);
    coefficients(classes_[parity].members, Eigen::all) = part;
  }
  return coefficients;
}

MatrixXd BoxBasis::projection() const {
  const Eigen::Index octant_size = samples_.rows() / 8;
  MatrixXd matrix(size(), samples_.rows());
  for (int parity = 0; parity < 8; ++parity) {
    for (int reflection = 0; reflection < 8 && !classes_[parity].members.empty(); ++reflection) {
      matrix(classes_[parity].members, Eigen::seqN(reflection * octant_size, octant_size)) =
          classes_[parity].projection * reflection_sign(parity, reflection);
    }
  }
  return matrix;
}

MatrixXd BoxBasis::after_turn(const std::array<int, 3>& order) const {
  PointRows moved(samples_.rows() / 8, 3);
  for (int axis = 0; axis < 3; ++axis) moved.col(order[axis]) = samples_.col(axis).head(moved.rows());
  const MatrixXd harmonics = harmonics_at(moved);
  MatrixXd coefficients = MatrixXd::Zero(size(), size());
  for (int parity = 0; parity < 8; ++parity) {
    int turned = 0;
    for (int axis = 0; axis < 3; ++axis) turned |= (parity >> order[axis] & 1) << axis;
    const ParityClass& from = classes_[parity];
    if (from.members.empty()) continue;
    const MatrixXd values = MatrixXd(harmonics(Eigen::all, from.members)) * from.in_harmonics;
    const MatrixXd part = 8 * classes_[turned].projection * values;
    coefficients(classes_[turned].members, from.members) = part;
  }
  return coefficients;
}

MatrixXd BoxBasis::after_map(const PointRows& moved) const {
  MatrixXd coefficients = project(harmonics_at(moved));
  for (const ParityClass& parity : classes_) {
    if (parity.members.empty()) continue;
    const MatrixXd part = MatrixXd(coefficients(Eigen::all, parity.members)) * parity.in_harmonics;
    coefficients(Eigen::all, parity.members) = part;
  }
  // An affine map raises no degree. Exact zeros keep a large constant's rounding out of the gradient.
  for (int n = 0; n < degree_; ++n) {
    coefficients.block(host::harmonic_count(n), n * n, size() - host::harmonic_count(n), 2 * n + 1).setZero();
  }
  return coefficients;
}

}  // namespace farfield
