#include "support.hpp"

namespace {

void touch(const volatile char* address) { [[maybe_unused]] const char value = *address; }

Ending touch_in_kernel(const char* address) {
  return run_in_child([=] { launch(1, 1, 0, [=] { touch(address); }); });
}

Ending touch_shared(std::size_t shared_bytes, int offset) {
  return run_in_child([=] {
    launch(1, 1, shared_bytes, [=] { touch(static_cast<char*>(emulator::shared_memory()) + offset); });
  });
}

}  // namespace

TEST_CASE("device memory is aligned and starts as garbage, also when it is reused") {
  for (int repeat = 0; repeat < 100; ++repeat) {
    const DeviceArray<double> doubles(3);
    const DeviceArray<float> floats(3);
    CHECK(reinterpret_cast<std::uintptr_t>(floats.data()) % 256 == 0);
    CHECK(std::isnan(doubles.read()[2]));
    CHECK(std::isnan(floats.read()[2]));
    CHECK(cudaMemsetAsync(doubles.data(), 0, doubles.bytes()) == cudaSuccess);
    CHECK(doubles.read()[2] == 0);
  }
}

TEST_CASE("shared memory starts as garbage in every block") {
  const DeviceArray<unsigned> seen(3);
  CHECK(launch(3, 1, 8, [result = seen.data()] {
          result[blockIdx.x] = std::exchange(static_cast<unsigned*>(emulator::shared_memory())[1], 0);
        }) == cudaSuccess);
  CHECK(seen.read() == std::vector<unsigned>(3, emulator::garbage_word));
}

TEST_CASE("host code that touches device memory faults") {
  const DeviceArray<char> array(10);
  CHECK(touch_in_kernel(array.data()).status == 0);
  CHECK(launch(1, 1, 0, [] {}) == cudaSuccess);
  CHECK(run_in_child([&] { touch(array.data()); }).faulted());
}

TEST_CASE("one byte outside shared memory is caught" * doctest::skip(!sanitized)) {
  CHECK(touch_shared(13, 12).status == 0);
  CHECK(touch_shared(13, 13).touched_poison());
  CHECK(touch_shared(13, -1).touched_poison());
  CHECK(touch_shared(0, 0).touched_poison());
  CHECK(touch_shared(49152, 49152).touched_poison());
}

TEST_CASE("one byte outside a device allocation, or a freed one, is caught" * doctest::skip(!sanitized)) {
  const char* freed = DeviceArray<char>(13).data();
  const DeviceArray<char> array(13);
  CHECK(touch_in_kernel(array.data() + 12).status == 0);
  CHECK(touch_in_kernel(array.data() + 13).touched_poison());
  CHECK(touch_in_kernel(array.data() - 1).touched_poison());
  CHECK(touch_in_kernel(freed).touched_poison());
}

TEST_CASE("a kernel that follows a host pointer is caught" * doctest::skip(!sanitized)) {
  const std::vector<char> heap(1 << 20);
  const char stack[40] = {};
  static char global[5];
  CHECK(touch_in_kernel(&heap[777]).touched_poison());
  CHECK(touch_in_kernel(&stack[4]).touched_poison());
  CHECK(touch_in_kernel(global).touched_poison());
  CHECK(run_in_child([] {
          char captured_by_reference = 0;
          launch(1, 1, 0, [&] { touch(&captured_by_reference); });
        }).touched_poison());
}

TEST_CASE("host addresses that a kernel does not follow do no harm") {
  const std::vector<char> heap(13);
  const char stack[13] = {};
  const DeviceArray<int> length(1);
  CHECK(launch(1, 1, 0, [begin = &stack[1], end = &stack[9], other = &heap[3], result = length.data()] {
          *result = static_cast<int>(end - begin) + (other != nullptr);
        }) == cudaSuccess);
  CHECK(length.read()[0] == 9);
  for (int index = 0; index < 13; ++index) {
    touch(&heap[index]);
    touch(&stack[index]);
  }
}

TEST_CASE("integers that look like host addresses arrive unchanged") {
  const DeviceArray<std::uint64_t> sum(std::vector<std::uint64_t>{0});
  std::uint64_t expected = 0;
  for (std::uint64_t high = 0; high < 0x11000; high += 4) {
    const std::uint64_t word = high << 32 | high % 1000;
    launch(1, 1, 0, [word, result = sum.data()] { *result += word; });
    expected += word;
  }
  CHECK(sum.read()[0] == expected);
}

TEST_CASE("a copy is checked against its kind and its allocation") {
  const DeviceArray<char> array(8);
  char host[9] = {};
  CHECK(cudaMemcpy(array.data() + 1, host, 7, cudaMemcpyDefault) == cudaSuccess);
  CHECK(cudaMemcpy(array.data() + 1, host, 8, cudaMemcpyDefault) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(array.data(), host, 8, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(host, array.data(), 8, cudaMemcpyDeviceToDevice) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice) == cudaSuccess);
  CHECK(cudaMemsetAsync(host, 0, 8) == cudaErrorInvalidValue);
  CHECK(cudaFree(array.data() + 1) == cudaErrorInvalidValue);
}

TEST_CASE("a pointer's attributes say whether it is on the device") {
  const DeviceArray<char> array(8);
  cudaPointerAttributes attributes{};
  CHECK(cudaPointerGetAttributes(&attributes, array.data() + 7) == cudaSuccess);
  CHECK(attributes.type == cudaMemoryTypeDevice);
  CHECK(attributes.device == 0);
  CHECK(cudaPointerGetAttributes(&attributes, &attributes) == cudaSuccess);
  CHECK(attributes.type == cudaMemoryTypeUnregistered);
}

TEST_CASE("an allocation beyond the memory limit fails until memory is freed") {
  emulator::set_memory_limit(30 << 20);
  void* memory = nullptr;
  {
    const DeviceArray<char> array(20 << 20);
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
    CHECK(free_bytes == 10 << 20);
    CHECK(cudaMalloc(&memory, free_bytes + 1) == cudaErrorMemoryAllocation);
    CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  }
  CHECK(cudaMalloc(&memory, 30 << 20) == cudaSuccess);
  CHECK(cudaFree(memory) == cudaSuccess);
  CHECK(cudaFree(memory) == cudaErrorInvalidValue);
  emulator::set_memory_limit(emulator::default_memory_limit);
}
