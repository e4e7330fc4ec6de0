#include <array>
#include <thread>

#include "support.hpp"

namespace {

cudaError_t launch_nothing(dim3 grid, dim3 block, std::size_t shared_bytes = 0) {
  return launch(grid, block, shared_bytes, [] {});
}

}  // namespace

TEST_CASE("every thread of a three-dimensional grid runs once, in the chosen order") {
  in_both_orders([](bool reverse) {
    constexpr unsigned total = 24 * 30;
    const DeviceArray<unsigned> clock(std::vector<unsigned>{0});
    const DeviceArray<unsigned> times(total);
    CHECK(launch(dim3(2, 3, 4), dim3(5, 2, 3), 0, [now = clock.data(), time = times.data()] {
            const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
            const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
            time[block * 30 + thread] = atomicAdd(now, 1);
          }) == cudaSuccess);
    std::vector<unsigned> expected(total);
    for (unsigned index = 0; index < total; ++index) expected[index] = reverse ? total - 1 - index : index;
    CHECK(times.read() == expected);
  });
}

TEST_CASE("a block or grid that is empty or too large is refused") {
  CHECK(launch_nothing(dim3(1, 65535), 1) == cudaSuccess);
  CHECK(launch_nothing(1, 1024) == cudaSuccess);
  for (const dim3 block : {dim3(0), dim3(1025), dim3(32, 33), dim3(1, 1, 65), dim3(65536, 65536)}) {
    CHECK(launch_nothing(1, block) == cudaErrorInvalidConfiguration);
  }
  for (const dim3 grid : {dim3(0), dim3(1, 0), dim3(1U << 31), dim3(1, 65536), dim3(1, 1, 65536)}) {
    CHECK(launch_nothing(grid, 1) == cudaErrorInvalidConfiguration);
  }
}

TEST_CASE("a launch may have 48 KB of shared memory and 4 KB of arguments, and no more") {
  CHECK(launch_nothing(1, 1, 49152) == cudaSuccess);
  CHECK(launch_nothing(1, 1, 49153) == cudaErrorInvalidValue);
  CHECK(launch(1, 1, 0, [bytes = std::array<char, 4096>{}] { (void)bytes; }) == cudaSuccess);
  CHECK(launch(1, 1, 0, [bytes = std::array<char, 4097>{}] { (void)bytes; }) == cudaErrorInvalidValue);
}

TEST_CASE("each thread has its own copy of the arguments") {
  const DeviceArray<int> results(8);
  const cudaLaunchConfig_t config{1, 8, 0, nullptr, nullptr, 0};
  const auto kernel = +[](int* result, std::array<int, 9> counts) { result[threadIdx.x] = ++counts[8]; };
  CHECK(cudaLaunchKernelEx(&config, kernel, results.data(), std::array<int, 9>{}) == cudaSuccess);
  CHECK(results.read() == std::vector<int>(8, 1));
}

TEST_CASE("streams and events work until they are destroyed") {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
  CHECK(cudaEventRecord(event, stream) == cudaSuccess);
  CHECK(cudaEventSynchronize(event) == cudaSuccess);
  CHECK(cudaStreamQuery(stream) == cudaSuccess);
  CHECK(cudaEventDestroy(event) == cudaSuccess);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
  CHECK(cudaEventRecord(event) == cudaErrorInvalidResourceHandle);
  CHECK(cudaStreamSynchronize(stream) == cudaErrorInvalidResourceHandle);
}

TEST_CASE("there is one device, of compute capability 9.0") {
  cudaDeviceProp properties{};
  int multiprocessors = 0;
  CHECK(cudaGetDeviceProperties(&properties, 0) == cudaSuccess);
  CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0) == cudaSuccess);
  CHECK(properties.major == 9);
  CHECK(properties.totalGlobalMem == emulator::default_memory_limit);
  CHECK(multiprocessors == 2);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
}

TEST_CASE("the counters record launches, allocations, synchronisations and copies") {
  emulator::reset_counters();
  const DeviceArray<int> array(std::vector<int>(10));
  int first = 0;
  CHECK(launch_nothing(3, 3) == cudaSuccess);
  CHECK(cudaMemcpyAsync(&first, array.data(), sizeof(first), cudaMemcpyDefault) == cudaSuccess);
  CHECK(cudaStreamSynchronize(nullptr) == cudaSuccess);
  const emulator::Counters counters = emulator::counters();
  CHECK(counters.launches == 1);
  CHECK(counters.allocations == 1);
  CHECK(counters.synchronisations == 2);
  CHECK(counters.host_to_device.count == 1);
  CHECK(counters.host_to_device.bytes == 40);
  CHECK(counters.device_to_host.count == 1);
  CHECK(counters.device_to_host.bytes == 4);
}

TEST_CASE("several host threads can launch at once") {
  const DeviceArray<int> total(std::vector<int>{0});
  const auto work = [sum = total.data()] {
    for (int repeat = 0; repeat < 200; ++repeat) {
      launch(2, 40, 0, [sum] { atomicAdd(sum, __syncthreads_or(threadIdx.x == 0)); });
    }
  };
  {
    const std::jthread first(work);
    const std::jthread second(work);
    work();
  }
  CHECK(total.read()[0] == 3 * 200 * 80);
}
