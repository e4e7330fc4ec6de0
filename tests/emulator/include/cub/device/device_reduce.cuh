// Stands in for CUB's reduction. It follows the thread order, which exposes an operator that does not
// commute.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <emulator.hpp>
#include <emulator/algorithm.hpp>
#include <type_traits>

namespace cub {

struct DeviceReduce {
  template <class Input, class Output, class Operator, class T, class Count>
  static cudaError_t Reduce(void* storage, std::size_t& storage_bytes, Input input, Output output,
                            Count count, Operator combine, T initial, cudaStream_t stream = nullptr) {
    using Result = std::decay_t<decltype(combine(initial, input[0]))>;
    const bool reverse = emulator::thread_order() == emulator::ThreadOrder::reverse;
    return emulator::detail::run_algorithm(storage, storage_bytes, count, stream, [=] {
      Result result = initial;
      for (Count step = 0; step < count; ++step) {
        // CUB combines partial results with each other, so the operator must accept two of them.
        const Result value = input[reverse ? count - 1 - step : step];
        result = combine(result, value);
      }
      output[0] = result;
    });
  }
};

}  // namespace cub
