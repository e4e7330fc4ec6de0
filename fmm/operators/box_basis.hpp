// A box's harmonics, made orthonormal on its sample points.
//
// Each function of the basis is a mix of harmonics that share its parity along each axis. So a reflection
// only changes signs, and each parity class is worked out on one octant of the samples.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "fmm/operators/box_harmonics.hpp"

namespace farfield {

class BoxBasis {
 public:
  /// Of polynomials, in the order of their groups: function `k` is a mix of those up to `k`. A permutation of
  /// the axes then mixes functions of one group.
  BoxBasis(const BoxHarmonics& polynomials, BoxSamples samples);
  explicit BoxBasis(int degree) : BoxBasis({degree}, BoxSamples::on_faces(degree)) {}

  /// Parity by parity, the most important first, and without those that add less than `cutoff` to a far
  /// source's field. Many wave harmonics are all but dependent on a cube.
  BoxBasis(const BoxHarmonics& harmonics, double cutoff);

  /// The first functions of a basis of solid harmonics, on the fewer samples that a lower degree needs. It
  /// only projects.
  [[nodiscard]] BoxBasis coarser(int degree) const;

  [[nodiscard]] int size() const { return static_cast<int>(parities_.size()); }
  [[nodiscard]] const std::vector<int>& parities() const { return parities_; }
  [[nodiscard]] const BoxHarmonics& harmonics() const { return harmonics_; }
  [[nodiscard]] const BoxSamples& samples() const { return samples_; }

  /// A row for each point, and a column for each function.
  [[nodiscard]] MatrixXd at(const PointRows& points) const;

  /// For each output of layout.hpp up to a quantity, column `k` holds the harmonics' coefficients in that
  /// derivative of function `k`. They are passed to `use` in turn.
  void in_harmonics(int order, const std::function<void(int output, const MatrixXd&)>& use) const;

  /// The least-squares coefficients of each column of values at the samples.
  [[nodiscard]] MatrixXd project(MatrixXd values) const;

  /// The same for functions of one parity, from the first octant, in the functions that have it.
  [[nodiscard]] MatrixXd project_class(int parity, const MatrixXd& values) const;
  [[nodiscard]] const std::vector<int>& members(int parity) const { return classes_[parity].members; }

  /// The matrix that `project` applies, or would with other samples.
  [[nodiscard]] MatrixXd projection(const BoxSamples* others = nullptr) const;

  /// Column `k` holds the coefficients of the parent's function `k`, where this box is its lowest child.
  [[nodiscard]] MatrixXd of_parent(const BoxBasis& parent) const;

  /// Column `k` holds the coefficients of function `k`, taken at the turned point.
  [[nodiscard]] MatrixXd after_turn(const Turn& turn) const;

 private:
  struct ParityClass {
    std::vector<int> members;
    std::vector<int> harmonics;  ///< As many, of which the members are mixes.
    MatrixXd projection;         ///< From the signed sum of a function's eight mirror images.
    MatrixXd in_harmonics;
    MatrixXd from_harmonics;  ///< Its inverse.
  };

  [[nodiscard]] MatrixXd weighted_harmonics() const;
  void orthonormalise(const MatrixXd& weighted);

  /// For each class, the coefficients of its members in class `to[parity]`, from their harmonics' values in
  /// the first octant.
  [[nodiscard]] std::array<MatrixXd, 8> project_classes(const MatrixXd& harmonics,
                                                        const std::array<int, 8>& to) const;

  BoxHarmonics harmonics_;
  BoxSamples samples_;
  std::vector<int> parities_;
  std::array<ParityClass, 8> classes_;
};

}  // namespace farfield
