// The work that `add_products` takes: every translation of the method, from M2M to L2L.
//
// Targets come in groups, such as the children of one box. A work type derives from `ProductArrays` and adds
//
//   int target(int group, int octant)  the row to add to, or -1
//   int source(int group, int cell)    the row to read, or -1
//
// A target row has one owner, which adds its terms in the table's order, so results repeat. Each strip is
// summed apart and then added: small products added to a large total would each round at the total's size.
#pragma once

#include "kernels/matrix_table.hpp"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A `MatrixTable` on the device.
template <class Real>
struct TableView {
  int octants = 1;
  int cells = 1;
  int term_count = 0;
  int column_count = 0;
  int output_count = 0;
  const Term* terms = nullptr;
  const Column* columns = nullptr;
  const int* column_of = nullptr;
  const Strip* strips = nullptr;
  const std::uint8_t* inputs = nullptr;
  const Real* values = nullptr;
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

/// From images to variants, in place: a Walsh-Hadamard transform.
template <int Images, class T>
FARFIELD_INLINE void mix_images(T (&values)[Images]) {
  FARFIELD_UNROLL
  for (int apart = 1; apart < Images; apart *= 2) {
    FARFIELD_UNROLL
    for (int index = 0; index < Images; ++index) {
      if ((index & apart) != 0) continue;
      const T mirrored = values[index + apart];
      values[index + apart] = values[index] - mirrored;
      values[index] += mirrored;
    }
  }
}

}  // namespace farfield::FARFIELD_BACKEND
