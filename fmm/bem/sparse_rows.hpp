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

/// Entries in any order. Those in one place add up.
class SparseEntries {
 public:
  struct Entry {
    int row;
    int column;
    Complex value;
  };

  void add(int row, int column, Complex value) {
    if (value != 0.0) entries.push_back({row, column, value});
  }

  /// With all its rows.
  [[nodiscard]] Sparse matrix(int rows, int columns) const;

  std::vector<Entry> entries;
};

/// Which entries the bands of a matrix have.
struct Pattern {
  std::vector<int> row_of;
  std::vector<std::vector<int>> columns;  ///< For each band.
};

/// Fills a pattern on the host's threads: `fill(band, entries)` sets one band's. `form` has the matrix's size
/// and number type.
Sparse fill_bands(const Machine& machine, const Sparse& form, const Pattern& pattern,
                  const std::function<void(int, BandValues*)>& fill);

/// One band's entries as a matrix of this `form` holds them, and a matrix from all its bands', which it
/// takes.
std::vector<std::byte> packed_band(const Sparse& form, std::span<const BandValues> entries);
Sparse join_bands(const Machine& machine, const Sparse& form, const Pattern& pattern,
                  std::vector<std::vector<std::byte>>& bands);

/// Calls `visit(row, column, value)` for each number of a matrix on the host.
void visit_entries(const Sparse& matrix, const std::function<void(int, int, Complex)>& visit);

/// Likewise `visit(column, value)`, for one row of a matrix that has all its rows singly.
void visit_row(const Sparse& matrix, int row, const std::function<void(int, Complex)>& visit);

/// The conjugate transpose, from the host to the host.
Sparse adjoint_of(const Sparse& matrix);

}  // namespace farfield::bem
