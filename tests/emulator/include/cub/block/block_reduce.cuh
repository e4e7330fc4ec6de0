// Stands in for CUB's block reduction. As there, only the first thread has the result, and the storage is in
// use until the next barrier.
#pragma once

#include <cuda_runtime.h>

#include <emulator/algorithm.hpp>

namespace cub {

template <class T, int Threads>
class BlockReduce {
 public:
  struct TempStorage {
    T values[Threads];
  };

  explicit BlockReduce(TempStorage& storage) : storage_(storage) {}

  template <class Operator>
  T Reduce(T value, Operator combine) {
    storage_.values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x != 0) emulator::detail::fill_with_garbage(&value, sizeof(value));
    for (int thread = 1; thread < Threads && threadIdx.x == 0; ++thread)
      value = combine(value, storage_.values[thread]);
    return value;
  }

 private:
  TempStorage& storage_;
};

}  // namespace cub
