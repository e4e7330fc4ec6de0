#include "support.hpp"

namespace {

struct Append {
  int* number;
  int digit;
};

__global__ void append(Append step) { *step.number = 10 * *step.number + step.digit; }

}  // namespace

TEST_CASE("a graph runs its nodes in order, with the arguments they had when they were last set") {
  const DeviceArray<int> number(std::vector<int>{0});
  Append step{number.data(), 1};
  void* argument = &step;
  const cudaKernelNodeParams node{
      const_cast<void*>(emulator::address_of(append)), 1, 1, 0, &argument, nullptr};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t nodes[3] = {};
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaGraphCreate(&graph, 0) == cudaSuccess);
  REQUIRE(cudaGraphAddKernelNode(&nodes[0], graph, nullptr, 0, &node) == cudaSuccess);
  step.digit = 2;
  REQUIRE(cudaGraphAddKernelNode(&nodes[1], graph, &nodes[0], 1, &node) == cudaSuccess);
  CHECK(cudaGraphAddKernelNode(&nodes[2], graph, nullptr, 0, &node) == cudaErrorInvalidValue);
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  step.digit = 3;
  CHECK(number.read()[0] == 0);

  CHECK(cudaGraphLaunch(executable, nullptr) == cudaSuccess);
  CHECK(cudaGraphExecKernelNodeSetParams(executable, nodes[0], &node) == cudaSuccess);
  CHECK(cudaGraphLaunch(executable, nullptr) == cudaSuccess);
  CHECK(number.read()[0] == 1232);

  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
  CHECK(cudaGraphExecKernelNodeSetParams(executable, nodes[0], &node) == cudaErrorInvalidValue);
  CHECK(cudaGraphExecDestroy(executable) == cudaSuccess);
  CHECK(cudaGraphLaunch(executable, nullptr) == cudaErrorInvalidValue);
}
