// Moves data between the host and a device. On the CPU, the caller's arrays are used where they lie.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/backend.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Waits for the device, and returns one of its records.
template <class T>
T read(Device& device, const T* record) {
  T value;
  device.fetch(&value, record);
  device.wait();
  return value;
}

template <class T>
std::vector<T> download(Device& device, const T* data, std::size_t count) {
  std::vector<T> values(count);
  if (count > 0) device.copy(values.data(), data, count * sizeof(T));
  device.wait();
  return values;
}

/// CUDA has taken its copy of pageable memory by the time this returns, so `values` need not last.
template <class T>
T* upload(Device& device, Buffer<T>& buffer, const std::vector<T>& values) {
  T* data = buffer.reserve(device, values.size());
  if (!values.empty()) device.copy(data, values.data(), values.size() * sizeof(T));
  return data;
}

/// Stands in for an array of the caller's that the device cannot reach.
class Staging {
 public:
  /// Where the device can read the array.
  const void* to_read(Device& device, const void* data, std::size_t bytes) {
    if (bytes == 0 || device.reaches(data)) return data;
    device.copy(buffer_.reserve(device, bytes), data, bytes);
    return buffer_.data();
  }

  /// Where the device can write the array. `deliver` completes it.
  void* to_write(Device& device, void* data, std::size_t bytes) {
    const bool direct = bytes == 0 || device.reaches(data);
    destination_ = direct ? nullptr : data;
    bytes_ = bytes;
    return direct ? data : buffer_.reserve(device, bytes);
  }

  void deliver(Device& device) {
    if (destination_ != nullptr) device.copy(destination_, buffer_.data(), bytes_);
  }

 private:
  Buffer<std::byte> buffer_;
  void* destination_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
