// A sparse approximate inverse. Each band's rows are those of the exact inverse on its nearest triangles.
//
// That undoes what grading, thin gaps, mixed conditions and the single layer's smoothing do at short range.
#pragma once

#include "fmm/bem/layers.hpp"

namespace farfield::bem {

/// On the host. A neighbourhood has so many triangles.
Sparse local_inverse(const Machine& machine, const Layers& layers, int local_rows);

/// For a matrix that is near its diagonal anyway.
Sparse inverse_diagonal(const Layers& layers);

}  // namespace farfield::bem
