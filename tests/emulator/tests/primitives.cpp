#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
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

template <class Function>
auto generate(Function function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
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

TEST_CASE("a scan works from an iterator and in place") {
  const DeviceArray<int> sums(5);
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, generate([](int i) { return i + 1; }), sums.data(),
                                         5);
  });
  CHECK(sums.read() == std::vector<int>{0, 1, 3, 6, 10});
  with_storage([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, sums.data(), sums.data(), 5);
  });
  CHECK(sums.read() == std::vector<int>{0, 0, 1, 4, 10});
}

TEST_CASE("temporary storage must be on the device and large enough") {
  const DeviceArray<int> array(1000);
  std::size_t bytes = 0;
  const auto scan = [&](void* storage, int count) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, array.data(), array.data(), count);
  };
  REQUIRE(scan(nullptr, 10) == cudaSuccess);
  CHECK(scan(DeviceArray<char>(bytes).data(), 1000) == cudaErrorInvalidValue);
  CHECK(scan(DeviceArray<char>(bytes - 1).data(), 10) == cudaErrorInvalidValue);
  CHECK(scan(std::vector<char>(bytes).data(), 10) == cudaErrorInvalidValue);
}

TEST_CASE("a sort is stable, looks only at the bits asked for, and may end in either buffer") {
  CHECK(std::set<int>{check_sort(0), check_sort(1), check_sort(500), check_sort(501)}.size() == 2);
}

TEST_CASE("a reduction of structs follows the thread order") {
  struct Summary {
    int sum;
    int last;
  };
  in_both_orders([](bool reverse) {
    const DeviceArray<Summary> result(1);
    const auto input = generate([](int index) { return Summary{index, index}; });
    const auto combine = [](Summary left, Summary right) {
      return Summary{left.sum + right.sum, right.last};
    };
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceReduce::Reduce(storage, bytes, input, result.data(), 10, combine, Summary{100, -1});
    });
    CHECK(result.read()[0].sum == 145);
    CHECK(result.read()[0].last == (reverse ? 0 : 9));
  });
}
