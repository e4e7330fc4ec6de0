// The build compiles this file once for each back end.
#include "fmm/bem/back_end.hpp"

#include "fmm/bem/device_algebra.hpp"
#include "fmm/bem/forms/dense_rows.hpp"

#ifndef FARFIELD_ON_CUDA
#include "fmm/bem/band_loops.hpp"
#include "fmm/bem/forms/pair_loops.hpp"
#include "fmm/bem/local_inverse.hpp"
#endif

namespace farfield::FARFIELD_BACKEND {

std::unique_ptr<bem::Algebra> make_algebra(const DeviceSettings& settings) {
  return std::make_unique<DeviceAlgebra>(settings);
}

#ifdef FARFIELD_ON_CUDA
constinit const bem::BackEnd bem_back_end = {make_algebra, sum_dense_rows, {}, {}};
#else
constinit const bem::BackEnd bem_back_end = {
    make_algebra, sum_dense_rows, {integrate_band, invert_first_bands}, {integrate_pairs, radiate_points}};
#endif

}  // namespace farfield::FARFIELD_BACKEND
