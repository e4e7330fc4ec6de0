// The M2L tables of a kernel with a scale, in either form.
#pragma once

#include "fmm/operators/checked_basis.hpp"

namespace farfield {

/// A matrix for each of the 56 offsets with no negative part. A complex kernel's acts on both parts of a row.
template <class Real>
MatrixTable<Real> dense_far_table(const CheckedBasis& checked, const OperatorRequest& request,
                                  const DeviceSettings& settings);

/// Appends the factors of 20 offsets, which in three turned frames are those 56.
template <class Real>
void add_thin_tables(const CheckedBasis& checked, const DeviceSettings& settings, Operators<Real>& operators);

}  // namespace farfield
