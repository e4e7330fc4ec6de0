// A basis for one level of a kernel with a scale, grown until its translations reproduce the kernel.
#pragma once

#include <memory>

#include "fmm/operators/box_basis.hpp"
#include "fmm/operators/cross_approximation.hpp"
#include "fmm/operators/operators.hpp"

namespace farfield {

/// One offset's M2L matrix is `from_source * to_target^T`. For a complex kernel each holds its real columns,
/// and then its imaginary ones.
struct FarFactors {
  MatrixXd from_source;
  MatrixXd to_target;
};

/// The factors at the offset that the cross's own turns into.
FarFactors project_cross(const BoxBasis& basis, const Cross& cross, const std::vector<int>& origins,
                         bool complex);

struct CheckedBasis {
  std::shared_ptr<const BoxBasis> basis;
  std::vector<Cross> crosses;       ///< For each of the distinct offsets.
  std::vector<FarFactors> factors;  ///< Likewise.
  std::vector<double> allowed;      ///< Likewise: the root mean square of the error that it may have.
};

/// Each offset is compared with the kernel, between points that are not samples.
CheckedBasis checked_basis(const OperatorRequest& request, const DeviceSettings& settings);

}  // namespace farfield
