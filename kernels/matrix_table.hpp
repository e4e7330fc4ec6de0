// The matrices of one kind of translation, in the form that every back end reads.
//
// Expansions are rows, and a translation is `target += source * S * M * S`, where the diagonal `S` holds the
// signs that a reflection gives the coefficients. One matrix thus serves up to eight directions.
#pragma once

#include <cstdint>
#include <vector>

namespace farfield {

/// Matrices are padded with zeros to whole strips of columns, and to whole groups of rows.
inline constexpr int strip_width = 8;
inline constexpr int row_group = 4;

/// The length of a stored expansion is a multiple of this, which is the widest SIMD pack.
inline constexpr int row_alignment = 16;

/// A dense matrix, or the product of two thin ones. Both are stored by rows.
struct Matrix {
  int inputs;   ///< Rows of the first factor.
  int width;    ///< Columns of the first factor, and rows of the second.
  int outputs;  ///< Columns of the second factor; 0 where there is none.
  std::int64_t first;
  std::int64_t second;
};

/// One contribution to a target.
struct Term {
  int matrix = 0;
  int reflection = 0;    ///< Bit `axis` is set where that axis is mirrored.
  unsigned octants = 1;  ///< Bit `o` is set where the term applies to a target in octant `o` of its group.
  int offset[3] = {};    ///< From the target box to the source box, in box widths.
};

struct MatrixTable {
  std::vector<double> values;
  std::vector<Matrix> matrices;
  std::vector<Term> terms;
  int octants = 1;  ///< Targets in a group: 1 or 8.
};

}  // namespace farfield
