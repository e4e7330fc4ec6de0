// M2L: the kernel between two boxes' samples, projected on the basis at both ends, then compressed.
#pragma once

#include "fmm/operators/box_basis.hpp"
#include "kernels/device_settings.hpp"
#include "kernels/matrix_table.hpp"

namespace farfield {

/// A term for each of the 316 offsets of a far list, the farthest first, so that small terms are added
/// before large ones. The cube's symmetries leave 16 matrices to compute and 56 to store.
MatrixTable far_table(const BoxBasis& basis, int degree, const DeviceSettings& settings);

}  // namespace farfield
