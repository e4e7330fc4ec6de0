// Lays matrices out as the back ends read them.
#pragma once

#include "fmm/operators/low_rank.hpp"
#include "kernels/matrix_table.hpp"
#include "kernels/range.hpp"

namespace farfield {

/// Appends `matrix` by rows, padded with zeros, and returns where it starts.
inline std::int64_t append_padded(std::vector<double>& values, const Eigen::MatrixXd& matrix, int rows,
                                  int columns) {
  const auto start = static_cast<std::int64_t>(values.size());
  // A pack that is wider than a strip reads on into the zeros after the last row.
  values.resize(start + std::int64_t{rows} * columns + row_alignment);
  Eigen::Map<Eigen::MatrixXd>(values.data() + start, columns, rows)
      .topLeftCorner(matrix.cols(), matrix.rows()) = matrix.transpose();
  return start;
}

/// Returns the matrix's index in the table.
inline int add_matrix(MatrixTable& table, const Factors& factors) {
  const auto inputs = static_cast<int>(factors.first.rows());
  const int width = host::round_up(static_cast<int>(factors.first.cols()), strip_width);
  const int outputs = host::round_up(static_cast<int>(factors.second.cols()), strip_width);
  const std::int64_t first =
      append_padded(table.values, factors.first, host::round_up(inputs, row_group), width);
  const std::int64_t second = append_padded(table.values, factors.second, width, outputs);
  table.matrices.push_back({inputs, width, outputs, first, second});
  return static_cast<int>(table.matrices.size()) - 1;
}

}  // namespace farfield
