// A back end's side of farfield/device_array.hpp.
#pragma once

#include <algorithm>

#include "farfield/device_array.hpp"
#include "kernels/backend.hpp"
#include "kernels/caller_array.hpp"

namespace farfield::FARFIELD_BACKEND {

inline std::shared_ptr<void> allocate_array(std::size_t bytes, int ordinal) {
  const CurrentGpu current(ordinal);
  // Even an empty array has an address, which tells its device.
  return {allocate_shareable(std::max<std::size_t>(bytes, 1)), free_bytes};
}

inline void copy_array(void* to, const void* from, std::size_t bytes, int ordinal) {
  Device device({ordinal});
  const Device::Scope scope(device);
  device.copy(to, from, bytes);
  device.wait();
}

FARFIELD_INLINE double number_at(const void* data, Element element, int64_t index) {
  switch (element) {
    case Element::int8:
      return static_cast<const std::int8_t*>(data)[index];
    case Element::int16:
      return static_cast<const std::int16_t*>(data)[index];
    case Element::int32:
      return static_cast<const std::int32_t*>(data)[index];
    case Element::int64:
      return static_cast<double>(static_cast<const std::int64_t*>(data)[index]);
    case Element::uint8:
      return static_cast<const std::uint8_t*>(data)[index];
    case Element::uint16:
      return static_cast<const std::uint16_t*>(data)[index];
    case Element::uint32:
      return static_cast<const std::uint32_t*>(data)[index];
    case Element::uint64:
      return static_cast<double>(static_cast<const std::uint64_t*>(data)[index]);
    case Element::float32:
      return static_cast<const float*>(data)[index];
    default:
      return static_cast<const double*>(data)[index];
  }
}

inline void convert_array(const StridedArray& from, void* to, bool single, std::size_t step, int ordinal) {
  Device device({ordinal});
  const Device::Scope scope(device);
  const OutputArray output{to, single};
  const auto columns = static_cast<int64_t>(from.shape[1]);
  device.for_each("convert", {static_cast<int>(from.shape[0])}, [=] FARFIELD_DEVICE(int row) {
    for (int64_t column = 0; column < columns; ++column) {
      output.set((row * columns + column) * static_cast<int64_t>(step),
                 number_at(from.data, from.element, row * from.strides[0] + column * from.strides[1]));
    }
  });
  device.wait();
}

}  // namespace farfield::FARFIELD_BACKEND
