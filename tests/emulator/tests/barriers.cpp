#include <numeric>

#include "support.hpp"

namespace {

constexpr int tile_size = 96;
constexpr int value_count = 4 * tile_size;

// Every thread sums all the values, which pass through shared memory a tile at a time.
__global__ void tiled_sum(const float* values, float* sums, bool after_load, bool after_use) {
  auto* tile = static_cast<float*>(emulator::shared_memory());
  float sum = 0;
  for (int begin = 0; begin < value_count; begin += tile_size) {
    tile[threadIdx.x] = values[begin + threadIdx.x];
    if (after_load) __syncthreads();
    for (int index = 0; index < tile_size; ++index) sum += tile[index];
    if (after_use) __syncthreads();
  }
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

bool tiled_sum_is_right(bool after_load, bool after_use) {
  std::vector<float> host_values(value_count);
  std::iota(host_values.begin(), host_values.end(), 1.0F);
  const DeviceArray<float> values(host_values);
  const DeviceArray<float> sums(3 * tile_size);
  const cudaLaunchConfig_t config{3, tile_size, tile_size * sizeof(float), nullptr, nullptr, 0};
  REQUIRE(cudaLaunchKernelEx(&config, tiled_sum, values.data(), sums.data(), after_load, after_use) ==
          cudaSuccess);
  return sums.read() == std::vector<float>(3 * tile_size, 0.5F * value_count * (value_count + 1));
}

}  // namespace

TEST_CASE("a tiled kernel is right with both barriers and wrong without either") {
  in_both_orders([](bool) {
    CHECK(tiled_sum_is_right(true, true));
    CHECK_FALSE(tiled_sum_is_right(false, true));
    CHECK_FALSE(tiled_sum_is_right(true, false));
  });
}

TEST_CASE("a warp barrier does not hold other warps back") {
  in_both_orders([](bool reverse) {
    const DeviceArray<unsigned> seen(64);
    CHECK(launch(1, 64, 256, [result = seen.data()] {
            auto* shared = static_cast<unsigned*>(emulator::shared_memory());
            shared[threadIdx.x] = 1;
            __syncwarp();
            result[threadIdx.x] = shared[threadIdx.x ^ 32];
          }) == cudaSuccess);
    CHECK(seen.read()[reverse ? 63 : 0] == emulator::garbage_word);
  });
}

TEST_CASE("threads at different barriers fail the launch, and the next launch works") {
  in_both_orders([](bool) {
    const cudaError_t error = launch(2, 64, 0, [] {
      if (threadIdx.x < 32) {  // NOLINT(bugprone-branch-clone)
        __syncthreads();
      } else {
        __syncthreads();
      }
    });
    CHECK(error == cudaErrorLaunchFailure);
    CHECK(cudaGetLastError() == error);
    CHECK(mentions(error, "divergent barrier"));
    CHECK(mentions(error, "barriers.cpp"));
    CHECK(cudaGetLastError() == cudaSuccess);
    CHECK(tiled_sum_is_right(true, true));
  });
}

TEST_CASE("a barrier that some lanes skip for a warp operation fails the launch") {
  in_both_orders([](bool) {
    CHECK(launch(1, 32, 0, [] {
            if (threadIdx.x < 5) __syncthreads();
            __syncwarp();
          }) == cudaErrorLaunchFailure);
  });
}

TEST_CASE("a barrier does not wait for threads that have returned") {
  in_both_orders([](bool) {
    CHECK(launch(2, 1024, 0, [] {
            if (threadIdx.x % 3 == 0) return;
            __syncthreads();
          }) == cudaSuccess);
  });
}

TEST_CASE("a voting barrier tells every thread whether any predicate held in that round") {
  in_both_orders([](bool) {
    const DeviceArray<int> votes(std::vector<int>(70, 0));
    const auto vote = [result = votes.data()] {
      for (int round = 0; round < 4; ++round) {
        if (__syncthreads_or(round % 2 == 0 && threadIdx.x == 41)) result[threadIdx.x] |= 1 << round;
      }
    };
    CHECK(launch(1, 70, 0, vote) == cudaSuccess);
    CHECK(votes.read() == std::vector<int>(70, 0b0101));
  });
}
