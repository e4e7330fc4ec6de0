// Python's arrays as the library takes them. The package has checked their shapes and element types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "farfield/arrays.hpp"
#include "farfield/device_array.hpp"

namespace farfield::python {

/// Contiguous real or complex numbers: the array's own where it holds them so, or else a copy on its device.
struct Packed {
  Numbers numbers;
  std::shared_ptr<void> copy;
};

/// A NumPy array, a `GpuArray`, or None, which holds no numbers. It needs the GIL only to be made and
/// destroyed.
class Array {
 public:
  explicit Array(nanobind::handle object);

  [[nodiscard]] bool given() const { return array_.is_valid(); }
  [[nodiscard]] std::size_t rows() const { return array_.shape(0); }
  [[nodiscard]] bool complex() const;
  [[nodiscard]] bool single() const { return element() == Element::float32; }
  [[nodiscard]] Packed pack() const;

 private:
  /// Of a real number, or of each part of a complex one.
  [[nodiscard]] Element element() const;

  nanobind::ndarray<nanobind::ro> array_;
};

/// The package's tuple of potential, gradient, and Hessian, pressure or curl.
struct FieldArrays {
  Array potential;
  Array gradient;
  Array hessian;

  explicit FieldArrays(const nanobind::tuple& field)
      : potential(field[0]), gradient(field[1]), hessian(field[2]) {}

  /// They must be contiguous, and of one floating-point type, so that nothing is copied.
  [[nodiscard]] FieldNumbers in_place() const {
    return {potential.pack().numbers, gradient.pack().numbers, hessian.pack().numbers};
  }
};

/// Rows of three numbers, on the host.
template <class T>
using Triples = nanobind::ndarray<const T, nanobind::shape<-1, 3>, nanobind::c_contig, nanobind::device::cpu>;

template <class T>
std::span<const std::array<T, 3>> rows_of(const Triples<T>& rows) {
  return {reinterpret_cast<const std::array<T, 3>*>(rows.data()), rows.shape(0)};
}

/// NumPy takes over the vector's memory.
template <class T>
nanobind::ndarray<nanobind::numpy, T> to_numpy(std::vector<T> values) {
  auto* held = new std::vector<T>(std::move(values));
  const nanobind::capsule owner(held,
                                [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return {held->data(), {held->size()}, owner};
}

/// Adds `GpuArray` to the module.
void bind_arrays(nanobind::module_& module);

}  // namespace farfield::python
