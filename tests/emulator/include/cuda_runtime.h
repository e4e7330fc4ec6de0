// Stands in for CUDA's header of this name, so that a host compiler builds and runs real kernels.
// Only what farfield may use is declared. There is no __shared__, no <<<>>> and no floating-point atomic.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
// NOLINTEND(bugprone-reserved-identifier)

#include "emulator/arithmetic.hpp"
#include "emulator/graphs.hpp"
#include "emulator/launch.hpp"
#include "emulator/runtime.hpp"
#include "emulator/threads.hpp"
#include "emulator/types.hpp"
