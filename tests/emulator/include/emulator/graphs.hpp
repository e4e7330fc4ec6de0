// Kernels by address, and graphs of them. A node keeps the bytes that its argument had when it was last set.
// Nodes run in the order of their making, so each must depend on the one before.
#pragma once

#include <cstddef>
#include <type_traits>

#include "launch.hpp"
#include "types.hpp"

struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim;
  dim3 blockDim;
  unsigned sharedMemBytes;
  void** kernelParams;
  void** extra;
};

using cudaGraph_t = struct CUgraph_st*;
using cudaGraphNode_t = struct CUgraphNode_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;

#pragma GCC visibility push(default)

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream);

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, std::size_t dependency_count,
                                   const cudaKernelNodeParams* parameters);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);

#pragma GCC visibility pop

namespace emulator {

/// What nvcc's cast to `const void*` gives. The emulator has to know the kernel's one argument too.
template <class Argument>
const void* address_of(void (*kernel)(Argument)) {
  static_assert(std::is_trivially_copy_constructible_v<Argument>,
                "a kernel's argument reaches the device as plain bytes");
  const auto run_thread = [](detail::ErasedFunction function, const void* bytes) {
    reinterpret_cast<void (*)(Argument)>(function)(*static_cast<const Argument*>(bytes));
  };
  return detail::register_kernel(
      {reinterpret_cast<detail::ErasedFunction>(kernel), run_thread, nullptr, nullptr, sizeof(Argument)});
}

}  // namespace emulator
