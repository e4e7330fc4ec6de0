// Arrays on a device, for code that has no CUDA of its own.
#include "farfield/device_array.hpp"

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

TEST_CASE("a copy to a device, within it and back moves the bytes asked for and no more") {
  on_each_device([](const std::string& device) {
    const int gpu = device.starts_with("cuda:") ? std::stoi(device.substr(5)) : -1;
    const std::vector<int> sent = {3, 1, 4, 1, 5};
    const std::size_t bytes = sent.size() * sizeof(int);
    const auto first = allocate(bytes, gpu);
    const auto second = allocate(bytes, gpu);
    copy(first.get(), sent.data(), bytes, gpu);
    copy(second.get(), first.get(), bytes, gpu);
    copy(nullptr, nullptr, 0, gpu);
    std::vector<int> received(sent.size(), -1);
    copy(received.data(), second.get(), 3 * sizeof(int), gpu);
    CHECK(received == std::vector{3, 1, 4, -1, -1});
  });
}

}  // namespace
}  // namespace farfield::testing
