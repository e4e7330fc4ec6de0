#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <numeric>
#include <random>
#include <set>

#include "support.hpp"

namespace {

void with_storage(const std::function<cudaError_t(void*, std::size_t&)>& algorithm) {
  std::size_t bytes = 0;
  const std::size_t launches = emulator::counters().launches;
  REQUIRE(algorithm(nullptr, bytes) == cudaSuccess);
  const DeviceArray<char> storage(bytes);
  REQUIRE(algorithm(storage.data(), bytes) == cudaSuccess);
  CHECK(emulator::counters().launches == launches + 1);
}

// Checks a sort on bits 3 to 36, and returns the buffer that it made current.
int check_sort(int count) {
  std::mt19937_64 random(count);
  std::vector<std::uint64_t> host_keys(count);
  for (std::uint64_t& key : host_keys) key = random() & 0xFF00'0038'0100'001F;
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  const DeviceArray<std::uint64_t> keys[] = {DeviceArray(host_keys), DeviceArray<std::uint64_t>(count)};
  const DeviceArray<int> values[] = {DeviceArray(order), DeviceArray<int>(count)};
  cub::DoubleBuffer<std::uint64_t> key_buffer(keys[0].data(), keys[1].data());
  cub::DoubleBuffer<int> value_buffer(values[0].data(), values[1].data());
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, key_buffer, value_buffer, count, 3, 37);
  });

  std::ranges::sort(order, {},
                    [&](int index) { return std::pair(host_keys[index] & 0x1F'FFFF'FFF8, index); });
  std::vector<std::uint64_t> sorted_keys(count);
  std::ranges::transform(order, sorted_keys.begin(), [&](int index) { return host_keys[index]; });
  CHECK(keys[key_buffer.selector].read() == sorted_keys);
  CHECK(values[value_buffer.selector].read() == order);
  CHECK(values[value_buffer.selector ^ 1].read() == std::vector<int>(count, emulator::garbage_word));
  return key_buffer.selector;
}

}  // namespace

TEST_CASE("temporary storage must be on the device and large enough") {
  const DeviceArray<int> array(1000);
  std::size_t bytes = 0;
  const auto sort = [&](void* storage, int count) {
    cub::DoubleBuffer<int> buffers(array.data(), array.data());
    return cub::DeviceRadixSort::SortPairs(storage, bytes, buffers, buffers, count);
  };
  REQUIRE(sort(nullptr, 10) == cudaSuccess);
  CHECK(sort(DeviceArray<char>(bytes).data(), 1000) == cudaErrorInvalidValue);
  CHECK(sort(DeviceArray<char>(bytes - 1).data(), 10) == cudaErrorInvalidValue);
  CHECK(sort(std::vector<char>(bytes).data(), 10) == cudaErrorInvalidValue);
}

TEST_CASE("a sort is stable, looks only at the bits asked for, and may end in either buffer") {
  CHECK(std::set<int>{check_sort(0), check_sort(1), check_sort(500), check_sort(501)}.size() == 2);
}

TEST_CASE("a block's scan reaches every thread, and its reduction only the first") {
  using Scan = cub::BlockScan<int, 4>;
  using Reduce = cub::BlockReduce<int, 4>;
  in_both_orders([](bool /*reverse*/) {
    const DeviceArray<int> results(12);
    REQUIRE(launch(1, 4, sizeof(Scan::TempStorage), [out = results.data()] {
              const auto thread = static_cast<int>(threadIdx.x);
              Scan(*static_cast<Scan::TempStorage*>(emulator::shared_memory()))
                  .ExclusiveSum(thread + 1, out[thread], out[4 + thread]);
              __syncthreads();
              out[8 + thread] = Reduce(*static_cast<Reduce::TempStorage*>(emulator::shared_memory()))
                                    .Reduce(thread + 1, std::multiplies<>());
            }) == cudaSuccess);
    constexpr int garbage = emulator::garbage_word;
    CHECK(results.read() == std::vector<int>{0, 1, 3, 6, 10, 10, 10, 10, 24, garbage, garbage, garbage});
  });
}
