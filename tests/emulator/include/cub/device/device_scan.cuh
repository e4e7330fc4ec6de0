// Stands in for CUB's prefix sum. The output may be the input.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <emulator/algorithm.hpp>
#include <iterator>

namespace cub {

struct DeviceScan {
  template <class Input, class Output, class Count>
  static cudaError_t ExclusiveSum(void* storage, std::size_t& storage_bytes, Input input, Output output,
                                  Count count, cudaStream_t stream = nullptr) {
    // As in CUB, a wider output does not widen the sum.
    using Value = typename std::iterator_traits<Input>::value_type;
    using Sum = decltype(Value{} + Value{});
    return emulator::detail::run_algorithm(storage, storage_bytes, count, stream, [=] {
      Sum sum{};
      for (Count index = 0; index < count; ++index) {
        const Value value = input[index];
        output[index] = sum;
        if (index + 1 < count) sum = sum + value;
      }
    });
  }
};

}  // namespace cub
