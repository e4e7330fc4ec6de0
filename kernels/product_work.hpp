// The work that `add_products` takes: every translation of the method, from M2M to L2L.
//
// Targets come in groups, such as the children of one box. A work type derives from `ProductArrays` and adds
//
//   int target(int group, int octant)                    the row to add to, or -1
//   int source(int group, int octant, const Term& term)  the row to read, or -1
//
// A target row has one owner, which adds its terms in the table's order, so results repeat.
// Each product is summed from the last coefficient to the first: small terms added after the large ones would
// each round at the large ones' size, which costs single precision a factor of three.
#pragma once

#include "kernels/matrix_table.hpp"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A `MatrixTable` on the device.
template <class Real>
struct TableView {
  const Real* values = nullptr;
  const Matrix* matrices = nullptr;
  const Term* terms = nullptr;
  int term_count = 0;
  int octants = 1;
  const Real* signs = nullptr;  ///< A row for each reflection, as long as the longest expansion.
  int sign_stride = 0;
};

template <class Real>
struct ProductArrays {
  TableView<Real> table;
  Range groups;
  const Real* sources = nullptr;
  int source_stride = 0;
  Real* targets = nullptr;
  int target_stride = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
