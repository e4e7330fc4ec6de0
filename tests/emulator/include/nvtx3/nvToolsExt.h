// Stands in for NVTX. Each returns the depth of its range, from 0.
#pragma once

#pragma GCC visibility push(default)
int nvtxRangePushA(const char* name);
int nvtxRangePop();
#pragma GCC visibility pop
