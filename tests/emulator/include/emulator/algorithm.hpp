// What the stand-ins for CUB share. Each runs as a kernel of one thread, so it counts as a launch, and its
// iterators are checked as any kernel's arguments are.
#pragma once

#include <cstddef>

#include "launch.hpp"
#include "types.hpp"

#pragma GCC visibility push(default)
namespace emulator::detail {

void fill_with_garbage(void* memory, std::size_t bytes);

// Checks that the storage is device memory and large enough, and overwrites it.
cudaError_t use_temporary_storage(void* storage, std::size_t given_bytes, std::size_t needed_bytes);

}  // namespace emulator::detail
#pragma GCC visibility pop

namespace emulator::detail {

template <class Body>
void algorithm_kernel(Body body) {
  body();
}

// With null storage, only reports the bytes needed.
template <class Body>
cudaError_t run_algorithm(void* storage, std::size_t& storage_bytes, std::size_t count, cudaStream_t stream,
                          const Body& body) {
  // Grows with the input, so that storage sized for a smaller one is refused.
  const std::size_t needed_bytes = 255 + count / 16;
  if (storage == nullptr) {
    storage_bytes = needed_bytes;
    return cudaSuccess;
  }
  const cudaError_t error = use_temporary_storage(storage, storage_bytes, needed_bytes);
  if (error != cudaSuccess) return error;
  cudaLaunchConfig_t config{};
  config.stream = stream;
  return cudaLaunchKernelEx(&config, algorithm_kernel<Body>, body);
}

}  // namespace emulator::detail
