// Stands in for CUB's block scan. As there, the storage is in use until the next barrier.
#pragma once

#include <cuda_runtime.h>

#include <numeric>

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class T, int Threads, BlockScanAlgorithm = BLOCK_SCAN_RAKING>
class BlockScan {
 public:
  struct TempStorage {
    T sums[Threads];
  };

  explicit BlockScan(TempStorage& storage) : storage_(storage) {}

  void ExclusiveSum(T input, T& output, T& total) {
    storage_.sums[threadIdx.x] = input;
    __syncthreads();
    if (threadIdx.x == 0) std::partial_sum(storage_.sums, storage_.sums + Threads, storage_.sums);
    __syncthreads();
    output = storage_.sums[threadIdx.x] - input;
    total = storage_.sums[Threads - 1];
  }

 private:
  TempStorage& storage_;
};

}  // namespace cub
