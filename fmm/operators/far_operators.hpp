// The M2L matrices of the Laplace kernel.
#pragma once

#include "fmm/operators/box_basis.hpp"
#include "fmm/operators/table_builder.hpp"
#include "kernels/device_settings.hpp"

namespace farfield {

/// A matrix for each of the 56 offsets with no negative part, the farthest first.
template <class Real>
MatrixTable<Real> far_table(const BoxBasis& basis, int degree, TableShape shape,
                            const DeviceSettings& settings);

}  // namespace farfield
