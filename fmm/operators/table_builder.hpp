// Cuts matrices into the terms and strips of matrix_table.hpp.
#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "kernels/matrix_table.hpp"

namespace farfield {

/// Which sources a matrix serves.
struct Images {
  int mirrors = 0;  ///< A bit for each axis. Each choice among them is an image.
  std::array<std::array<std::uint8_t, 8>, 8> cells = {};  ///< For each octant and reflection.
};

/// The rows that a table reads and writes.
struct TableSides {
  std::vector<int> input_parities;
  std::vector<int> output_parities;
  int octants = 1;
  int cells = 1;
  int parts = 1;  ///< With 2, the outputs' second half matches the first, and shares its strips.
};

template <class Real>
class TableBuilder {
 public:
  TableBuilder(TableShape shape, TableSides sides);

  /// `matrix` has a row for each input and a column for each output, or for the first so many. A strip leaves
  /// out the rows whose squares, over all images, add up to no more than `negligible`.
  TableBuilder& add(const Eigen::MatrixXd& matrix, const Images& images = {}, double negligible = 0);

  /// In the shape's own form. The builder is then spent.
  MatrixTable<Real> finish();

 private:
  void add_strip(const Eigen::MatrixXd& matrix, int first_column, double negligible, Term& term);

  TableShape shape_;
  TableSides sides_;
  MatrixTable<Real> table_;
};

}  // namespace farfield
