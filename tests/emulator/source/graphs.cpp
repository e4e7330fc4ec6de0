#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <vector>

#include "state.hpp"

using namespace emulator::detail;

struct CUgraphNode_st {
  cudaLaunchConfig_t config;
  Kernel kernel;
  std::vector<std::byte> argument;
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

struct CUgraphExec_st {
  cudaGraph_t graph;
  std::vector<cudaGraphNode_t> origins;
  std::vector<CUgraphNode_st> nodes;
};

namespace {

std::map<const void*, Kernel> kernels;
std::set<cudaGraph_t> graphs;
std::set<cudaGraphExec_t> executables;

cudaError_t refuse(const char* reason) { return fail(cudaErrorInvalidValue, reason); }

cudaError_t describe(const cudaKernelNodeParams& given, CUgraphNode_st& node) {
  const auto kernel = kernels.find(given.func);
  if (kernel == kernels.end()) return refuse("the address is no kernel's");
  const auto* bytes = static_cast<const std::byte*>(given.kernelParams[0]);
  node = {{given.gridDim, given.blockDim, given.sharedMemBytes, nullptr, nullptr, 0},
          kernel->second,
          {bytes, bytes + kernel->second.argument_bytes}};
  return cudaSuccess;
}

cudaError_t run(const CUgraphNode_st& node, cudaStream_t stream) {
  cudaLaunchConfig_t config = node.config;
  config.stream = stream;
  Kernel kernel = node.kernel;
  kernel.arguments = kernel.arguments_without_padding = node.argument.data();
  return run_kernel(&config, kernel);
}

}  // namespace

const void* emulator::detail::register_kernel(const Kernel& kernel) {
  const std::lock_guard lock(device_mutex);
  return kernels.try_emplace(reinterpret_cast<const void*>(kernel.function), kernel).first->first;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  CUgraphNode_st node{};
  const cudaKernelNodeParams given{const_cast<void*>(kernel),           grid,      block,
                                   static_cast<unsigned>(shared_bytes), arguments, nullptr};
  if (const cudaError_t error = describe(given, node)) return error;
  if (const cudaError_t error = run(node, stream)) return error;
  ++tally.launches;
  return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  if (flags != 0) return refuse("a graph's flags must be 0");
  const std::lock_guard lock(device_mutex);
  *graph = *graphs.insert(new CUgraph_st).first;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  const std::lock_guard lock(device_mutex);
  if (graphs.erase(graph) == 0) return refuse("the graph was destroyed or never created");
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, std::size_t dependency_count,
                                   const cudaKernelNodeParams* parameters) {
  const std::lock_guard lock(device_mutex);
  if (!graphs.contains(graph)) return refuse("the graph was destroyed or never created");
  const bool chained = graph->nodes.empty() ? dependency_count == 0
                                            : dependency_count == 1 && *dependencies == &graph->nodes.back();
  if (!chained) return refuse("only chains of nodes are emulated");
  CUgraphNode_st made{};
  if (const cudaError_t error = describe(*parameters, made)) return error;
  *node = &graph->nodes.emplace_back(made);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  const std::lock_guard lock(device_mutex);
  if (!graphs.contains(graph)) return refuse("the graph was destroyed or never created");
  *executable =
      *executables.insert(new CUgraphExec_st{graph, {}, {graph->nodes.begin(), graph->nodes.end()}}).first;
  for (CUgraphNode_st& node : graph->nodes) (*executable)->origins.push_back(&node);
  ++tally.graphs.made;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  const std::lock_guard lock(device_mutex);
  if (executables.erase(executable) == 0) return refuse("the executable graph was destroyed or never made");
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  const std::lock_guard lock(device_mutex);
  if (!executables.contains(executable)) return refuse("the executable graph was destroyed or never made");
  const auto origin = std::ranges::find(executable->origins, node);
  if (!graphs.contains(executable->graph) || origin == executable->origins.end()) {
    return refuse("the node is not in the graph that the executable was made from");
  }
  ++tally.graphs.nodes_updated;
  return describe(*parameters, executable->nodes[origin - executable->origins.begin()]);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  if (!executables.contains(executable)) return refuse("the executable graph was destroyed or never made");
  for (const CUgraphNode_st& node : executable->nodes) {
    if (const cudaError_t error = run(node, stream)) return error;
    ++tally.graphs.kernels;
  }
  ++tally.graphs.launches;
  return cudaSuccess;
}
