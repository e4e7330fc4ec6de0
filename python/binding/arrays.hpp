// Python's arrays as the library takes them. The package has checked their shapes and element types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>

#include "farfield/arrays.hpp"
#include "farfield/device_array.hpp"

namespace farfield::python {

/// Contiguous floats or doubles: the array's own where it holds them so, or else a copy on its device.
struct Packed {
  Numbers numbers;
  std::shared_ptr<void> copy;
};

/// A NumPy array or a `GpuArray`. It needs the GIL only to be made and destroyed.
class Array {
 public:
  explicit Array(nanobind::handle object);

  [[nodiscard]] std::size_t rank() const { return array_.ndim(); }
  [[nodiscard]] std::size_t extent(std::size_t axis) const { return array_.shape(axis); }
  /// 2 for complex numbers, else 1.
  [[nodiscard]] int parts() const;
  [[nodiscard]] bool single() const { return element() == Element::float32; }
  /// -1 on the host.
  [[nodiscard]] int gpu() const;

  /// The real (0) or imaginary (1) part of the array, or of one entry along its first axis.
  [[nodiscard]] Packed pack(int set = whole, int part = 0) const;

  /// Where that part starts.
  [[nodiscard]] void* address(int set, int part) const;

  static constexpr int whole = -1;

 private:
  [[nodiscard]] Element element() const;

  nanobind::ndarray<nanobind::ro> array_;
};

/// Adds `GpuArray` to the module.
void bind_arrays(nanobind::module_& module);

}  // namespace farfield::python
