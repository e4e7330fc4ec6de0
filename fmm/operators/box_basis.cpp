#include "fmm/operators/box_basis.hpp"

#include <Eigen/QR>
#include <utility>

#include "kernels/layout.hpp"
#include "kernels/matrix_table.hpp"

namespace farfield {
namespace {

/// Exact zeros keep the rounding of a large, smooth field out of its derivatives.
MatrixXd without_noise(MatrixXd coefficients) {
  for (auto column : coefficients.colwise()) {
    const double noise = 2e-15 * column.norm();
    column = (column.array().abs() > noise).select(column, 0);
  }
  return coefficients;
}

}  // namespace

BoxBasis::BoxBasis(const BoxHarmonics& polynomials, BoxSamples samples)
    : harmonics_(polynomials), samples_(std::move(samples)) {
  const std::vector<int> parities = polynomials.parities();
  for (const host::Run group : polynomials.groups()) {
    for (int index = group.begin; index < group.end; ++index) {
      classes_[parities[index]].harmonics.push_back(index);
      classes_[parities[index]].members.push_back(size());
      parities_.push_back(parities[index]);
    }
  }
  orthonormalise(weighted_harmonics());
}

BoxBasis::BoxBasis(const BoxHarmonics& harmonics, double cutoff)
    : harmonics_(harmonics), samples_(BoxSamples::on_faces(harmonics.degree, harmonics.wavenumber)) {
  const MatrixXd weighted = weighted_harmonics();
  const Eigen::VectorXd importance = harmonics.importance();
  const std::vector<int> parities = harmonics.parities();
  for (int parity = 0; parity < 8; ++parity) {
    std::vector<int> offered;
    for (int index = 0; index < std::ssize(parities); ++index) {
      if (parities[index] == parity) offered.push_back(index);
    }
    if (offered.empty()) continue;
    const Eigen::ColPivHouseholderQR<MatrixXd> qr(weighted(Eigen::all, offered) *
                                                  importance(offered).asDiagonal());
    const auto diagonal = qr.matrixQR().diagonal();
    for (Eigen::Index rank = 0; rank < diagonal.size() && std::fabs(diagonal[rank]) > cutoff; ++rank) {
      classes_[parity].harmonics.push_back(offered[qr.colsPermutation().indices()[rank]]);
      classes_[parity].members.push_back(size());
      parities_.push_back(parity);
    }
  }
  orthonormalise(weighted);
}

MatrixXd BoxBasis::weighted_harmonics() const {
  return samples_.root_weights.asDiagonal() * harmonics_.at(samples_.points.topRows(samples_.octant_size()));
}

void BoxBasis::orthonormalise(const MatrixXd& weighted) {
  for (ParityClass& parity : classes_) {
    const auto count = static_cast<Eigen::Index>(parity.members.size());
    parity.projection.resize(0, weighted.rows());
    if (count == 0) continue;
    const Eigen::HouseholderQR<MatrixXd> qr(weighted(Eigen::all, parity.harmonics));
    const MatrixXd orthonormal = qr.householderQ() * MatrixXd::Identity(weighted.rows(), count);
    parity.projection = orthonormal.transpose() * samples_.root_weights.asDiagonal() / 8;
    parity.from_harmonics = qr.matrixQR().topRows(count).triangularView<Eigen::Upper>();
    parity.in_harmonics =
        parity.from_harmonics.triangularView<Eigen::Upper>().solve(MatrixXd::Identity(count, count));
  }
}

BoxBasis BoxBasis::coarser(int degree) const {
  BoxBasis coarse(degree);
  for (int parity = 0; parity < 8; ++parity) {
    ParityClass& own = coarse.classes_[parity];
    const auto count = static_cast<Eigen::Index>(own.members.size());
    if (count == 0) continue;
    const MatrixXd change =
        product(classes_[parity].from_harmonics.topLeftCorner(count, count), own.in_harmonics);
    own.projection = product(change, own.projection);
  }
  return coarse;
}

MatrixXd BoxBasis::at(const PointRows& points) const {
  const MatrixXd harmonics = harmonics_.at(points);
  MatrixXd values(points.rows(), size());
  for (const ParityClass& parity : classes_) {
    values(Eigen::all, parity.members) =
        product(harmonics(Eigen::all, parity.harmonics), parity.in_harmonics);
  }
  return values;
}

void BoxBasis::in_harmonics(int order, const std::function<void(int, const MatrixXd&)>& use) const {
  std::array<MatrixXd, 8> slopes[3];
  for (int axis = 0; axis < 3 && order > 0; ++axis) {
    std::array<int, 8> to{};
    for (int parity = 0; parity < 8; ++parity) to[parity] = parity ^ 1 << axis;
    slopes[axis] =
        project_classes(harmonics_.slopes_at(samples_.points.topRows(samples_.octant_size()), axis), to);
    for (MatrixXd& block : slopes[axis]) block = without_noise(block);
  }
  for (int output = 0; output < outputs_up_to(order); ++output) {
    MatrixXd matrix = MatrixXd::Zero(std::ssize(harmonics_.parities()), size());
    for (int parity = 0; parity < 8; ++parity) {
      int last = parity;
      for (int step = 0; step < quantity_of(output); ++step) last ^= 1 << axis_of(output, step);
      MatrixXd block = classes_[last].in_harmonics;
      for (int step = 0, from = last; step < quantity_of(output); ++step) {
        from ^= 1 << axis_of(output, step);
        block = product(block, slopes[axis_of(output, step)][from]);
      }
      matrix(classes_[last].harmonics, classes_[parity].members) = block;
    }
    use(output, matrix);
  }
}

MatrixXd BoxBasis::project(MatrixXd values) const {
  const Eigen::Index octant_size = samples_.octant_size();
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
    coefficients(classes_[parity].members, Eigen::all) =
        product(classes_[parity].projection, values.middleRows(parity * octant_size, octant_size));
  }
  return coefficients;
}

MatrixXd BoxBasis::project_class(int parity, const MatrixXd& values) const {
  return 8 * product(classes_[parity].projection, values);
}

MatrixXd BoxBasis::projection(const BoxSamples* others) const {
  const BoxSamples& samples = others != nullptr ? *others : samples_;
  const Eigen::Index octant_size = samples.octant_size();
  const MatrixXd weights = samples.root_weights.asDiagonal();
  const MatrixXd weighted =
      others != nullptr ? product(weights, at(samples.points.topRows(octant_size))) : MatrixXd();
  MatrixXd matrix(size(), samples.points.rows());
  for (int parity = 0; parity < 8; ++parity) {
    const std::vector<int>& own = classes_[parity].members;
    if (own.empty()) continue;
    MatrixXd block = classes_[parity].projection;
    if (others != nullptr)
      block = Eigen::HouseholderQR<MatrixXd>(weighted(Eigen::all, own)).solve(weights) / 8;
    for (int reflection = 0; reflection < 8; ++reflection)
      matrix(own, Eigen::seqN(reflection * octant_size, octant_size)) =
          block * reflection_sign(parity, reflection);
  }
  return matrix;
}

std::array<MatrixXd, 8> BoxBasis::project_classes(const MatrixXd& harmonics,
                                                  const std::array<int, 8>& to) const {
  std::array<MatrixXd, 8> blocks;
  for (int parity = 0; parity < 8; ++parity) {
    const MatrixXd values =
        product(harmonics(Eigen::all, classes_[parity].harmonics), classes_[parity].in_harmonics);
    blocks[parity] = project_class(to[parity], values);
  }
  return blocks;
}

MatrixXd BoxBasis::after_turn(const Turn& turn) const {
  const PointRows moved = samples_.points.topRows(samples_.octant_size())(Eigen::all, turn);
  std::array<int, 8> to{};
  for (int parity = 0; parity < 8; ++parity) {
    for (int axis = 0; axis < 3; ++axis) to[parity] |= (parity >> axis & 1) << turn[axis];
  }
  const std::array<MatrixXd, 8> blocks = project_classes(harmonics_.at(moved), to);
  MatrixXd coefficients = MatrixXd::Zero(size(), size());
  for (int parity = 0; parity < 8; ++parity)
    coefficients(classes_[to[parity]].members, classes_[parity].members) = blocks[parity];
  return coefficients;
}

MatrixXd BoxBasis::of_parent(const BoxBasis& parent) const {
  const MatrixXd harmonics = parent.harmonics_.at((samples_.points.array() - 1) / 2);
  MatrixXd coefficients(size(), parent.size());
  for (const ParityClass& parity : parent.classes_) {
    coefficients(Eigen::all, parity.members) =
        product(project(harmonics(Eigen::all, parity.harmonics)), parity.in_harmonics);
  }
  return without_noise(std::move(coefficients));
}

}  // namespace farfield
