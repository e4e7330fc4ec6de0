#include <climits>

#include "support.hpp"

namespace {

// Compares the two functions of the lane, on the device and on the host, over two warps.
template <class Actual, class Expected>
void check_lanes(Actual actual, Expected expected) {
  using T = decltype(actual(0));
  std::vector<T> wanted(64);
  for (int thread = 0; thread < 64; ++thread) wanted[thread] = static_cast<T>(expected(thread % 32));
  in_both_orders([&](bool) {
    const DeviceArray<T> results(64);
    CHECK(launch(1, dim3(16, 4), 0, [actual, result = results.data()] {
            const int thread = threadIdx.y * 16 + threadIdx.x;
            result[thread] = actual(thread % 32);
          }) == cudaSuccess);
    CHECK(results.read() == wanted);
  });
}

}  // namespace

TEST_CASE("shuffles read the documented lanes") {
  check_lanes([](int lane) { return __shfl_sync(full_mask, lane + 0.1, 37); }, [](int) { return 5 + 0.1; });
  check_lanes([](int lane) { return __shfl_sync(full_mask, -lane, 11, 8); },
              [](int lane) { return -(lane / 8 * 8 + 3); });
  check_lanes([](int lane) { return __shfl_xor_sync(full_mask, static_cast<float>(lane), 5); },
              [](int lane) { return lane ^ 5; });
  check_lanes([](int lane) { return __shfl_xor_sync(full_mask, lane, 16, 16); },
              [](int lane) { return lane % 16; });
  check_lanes([](int lane) { return __shfl_up_sync(full_mask, lane, 3, 16); },
              [](int lane) { return lane % 16 < 3 ? lane : lane - 3; });
  check_lanes([](int lane) { return __shfl_down_sync(full_mask, lane, 3); },
              [](int lane) { return lane > 28 ? lane : lane + 3; });
}

TEST_CASE("a butterfly of shuffles gives every lane the sum") {
  check_lanes(
      [](int sum) {
        for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(full_mask, sum, step);
        return sum;
      },
      [](int) { return 31 * 32 / 2; });
}

TEST_CASE("ballots and matches name the lanes of their own mask") {
  check_lanes([](int lane) { return __ballot_sync(full_mask, lane & 2); }, [](int) { return 0xCCCCCCCC; });
  check_lanes([](int lane) { return __ballot_sync(lane < 8 ? 0xFF : 0xFFFFFF00, lane & 1); },
              [](int lane) { return lane < 8 ? 0xAA : 0xAAAAAA00; });
  check_lanes([](int lane) { return __match_any_sync(full_mask, (lane % 4ULL) << 40); },
              [](int lane) { return 0x11111111U << lane % 4; });
}

TEST_CASE("lanes may finish an operation of their own while the others wait for them") {
  check_lanes(
      [](int lane) { return __shfl_sync(full_mask, lane < 2 ? __shfl_xor_sync(3, lane + 7, 1) : 0, 0); },
      [](int) { return 8; });
}

TEST_CASE("a shuffle from outside its mask gives garbage") {
  check_lanes([](int lane) { return __shfl_xor_sync(1U << lane, 0U, 1); },
              [](int) { return emulator::garbage_word; });
}

TEST_CASE("a mask that disagrees with the lanes taking part fails the launch") {
  in_both_orders([](bool) {
    CHECK(mentions(launch(1, 32, 0,
                          [] {
                            if (threadIdx.x != 4) __syncwarp();
                          }),
                   "lanes 0x00000010 do not take part"));
    CHECK(mentions(launch(1, 48, 0, [] { __syncwarp(); }), "lanes 0xffff0000 do not take part"));
    CHECK(mentions(launch(1, 2, 0, [] { __syncwarp(1); }), "thread 1 is not in the mask"));
    CHECK(launch(1, 32, 0, [] {
            if (threadIdx.x == 0) __ballot_sync(full_mask, 1);
            if (threadIdx.x != 0) __syncwarp();
          }) == cudaErrorLaunchFailure);
  });
}

TEST_CASE("atomics return the old value and store the new one") {
  const DeviceArray<int> numbers(std::vector<int>{INT_MAX, 0, 50, 0, 7, 0});
  const DeviceArray<unsigned long long> wide(std::vector<unsigned long long>{0, 0});
  CHECK(launch(2, 10, 0, [number = numbers.data(), word = wide.data()] {
          const int thread = blockIdx.x * 10 + threadIdx.x;
          atomicAdd(number, 1);
          atomicMax(number + 1, thread);
          atomicMin(number + 2, -thread);
          atomicOr(number + 3, 1 << thread);
          if (atomicExch(number + 4, 9) == 7) atomicAdd(number + 5, __popc(0xF0) * __ffs(8) + __ffs(0));
          if (atomicCAS(word, 0, 5) == 0) atomicAdd(word + 1, 1ULL << 40);
        }) == cudaSuccess);
  CHECK(numbers.read() == std::vector<int>{INT_MIN + 19, 19, -19, 0xFFFFF, 9, 16});
  CHECK(wide.read() == std::vector<unsigned long long>{5, 1ULL << 40});
}

TEST_CASE("the single-precision reciprocal square root is off by up to two units in the last place") {
  int least = 0;
  int most = 0;
  for (int step = 1; step < 10000; ++step) {
    const float x = 0.37F * static_cast<float>(step);
    const int error =
        std::bit_cast<int>(rsqrtf(x)) - std::bit_cast<int>(static_cast<float>(rsqrt(double{x})));
    least = std::min(least, error);
    most = std::max(most, error);
  }
  CHECK(least == -2);
  CHECK(most == 2);
  CHECK(rsqrtf(0) == INFINITY);
  CHECK(rsqrtf(INFINITY) == 0);
  CHECK(std::isnan(rsqrtf(-1)));
}
