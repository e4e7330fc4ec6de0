// Makes sparse matrices on the host.
#pragma once

#include <functional>

#include "fmm/bem/machine.hpp"

namespace farfield::bem {

/// A matrix of single rows, written one after another.
class SparseRows {
 public:
  SparseRows(int rows, int columns) : rows_(rows), columns_(columns) {}

  void add(int column, Complex value) {
    column_of_.push_back(column);
    values_.push_back(value);
  }

  /// Ends the next row in order or, in a matrix that has only some of its rows, this one.
  void end_row(int row = -1) {
    bookmarks_.push_back(std::ssize(column_of_));
    if (row >= 0) row_of_.push_back(row);
  }

  [[nodiscard]] Sparse matrix() const;

 private:
  int rows_;
  int columns_;
  std::vector<std::int64_t> bookmarks_ = {0};
  std::vector<int> column_of_;
  std::vector<Complex> values_;
  std::vector<int> row_of_;
};

/// Which entries the bands of a matrix have.
struct Pattern {
  std::vector<int> row_of;
  std::vector<std::vector<int>> columns;  ///< For each band.
};

/// Fills a pattern on the host's threads: `fill(band, entries)` sets one band's. `form` has the matrix's size
/// and number type.
Sparse fill_bands(const Machine& machine, Sparse form, const Pattern& pattern,
                  const std::function<void(int, BandValues*)>& fill);

/// The conjugate transpose, from the host to the host.
Sparse adjoint_of(const Sparse& matrix);

}  // namespace farfield::bem
