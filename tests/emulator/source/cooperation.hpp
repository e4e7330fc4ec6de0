// Barriers and warp operations, as the scheduler sees them.
//
// A barrier waits for the threads that have not returned, and they must all be at the same call.
// A warp operation waits for every lane in its mask. That is stricter than hardware, which excuses a lane
// that has returned.
#pragma once

#include <cuda_runtime.h>

namespace emulator::detail {

// Whether all other lanes of the running thread's warp wait for it in this operation.
bool is_last_of_warp(WarpOperation operation);

// Called when every live thread waits. Wakes them if they are all at the barrier, or else abandons the grid.
void resolve_standstill();

// Called after a grid was abandoned.
void forget_waiting_threads();

}  // namespace emulator::detail
