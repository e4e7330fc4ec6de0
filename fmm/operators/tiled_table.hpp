// Recasts a table for tensor cores, as matrix_table.hpp describes.
#pragma once

#include <vector>

#include "kernels/matrix_table.hpp"

namespace farfield {

/// The table's terms have at most `row_alignment` inputs. `input_parities` counts only where it has mirrors.
template <class Real>
void cut_into_tiles(MatrixTable<Real>& table, const std::vector<int>& input_parities);

}  // namespace farfield
