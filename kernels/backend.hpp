// The back end that this translation unit is compiled for. Each gives the same names:
//
//   Device            the primitives: for_each, scan, reduce, list, count_keys, sort, copy, fetch
//   atomic_add, ...   on integers only, so that results repeat
//   for_each_team     a loop whose body works on a pack of points at a time, as does for_points_of_each
//   sum_pairs         the P2P loop, for the work of pair_work.hpp
//   add_products      the batched matrix products, for the work of product_work.hpp
//   tuning            the device's row of costs
#pragma once

#include "kernels/portability.hpp"

#ifdef FARFIELD_ON_CUDA
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/pairs.cuh"
#include "kernels/cuda/products.cuh"
#include "kernels/cuda/team.cuh"
#else
#include "kernels/cpu/device.hpp"
#include "kernels/cpu/pairs.hpp"
#include "kernels/cpu/products.hpp"
#include "kernels/cpu/team.hpp"
#endif
