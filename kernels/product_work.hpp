// The work that `add_products` takes: every translation of the method, from M2M to L2L.
//
// Targets come in groups, such as the children of one box. A work type derives from `ProductArrays` and adds
//
//   int target(int group, int octant)  the row to add to, or -1
//   int source(int group, int cell)    the row to read, or -1
//
// A target row has one owner, which adds its terms in the table's order, so results repeat. Each term is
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
  const Tile* tiles = nullptr;
  const int* layer_begin = nullptr;
  const Real* input_signs = nullptr;
  const Real* output_signs = nullptr;
  int input_length = 0;  ///< Of a row of those signs.
};

template <class Real>
struct ProductArrays {
  TableView<Real> table;
  Range groups;
  const Real* sources = nullptr;
  int source_stride = 0;
  int zero_source = 0;  ///< A row of zeros after all the others.
  Real* targets = nullptr;
  int target_stride = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
