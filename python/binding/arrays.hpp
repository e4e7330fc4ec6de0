// Python's arrays as the library takes them. The package has checked their shapes and element types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <complex>
#include <memory>
#include <span>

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

  /// The array itself, which must be contiguous and hold `T`.
  template <Value T>
  [[nodiscard]] std::span<T> span() const {
    if (!given()) return {};
    return {static_cast<T*>(const_cast<void*>(array_.data())), array_.size()};
  }

 private:
  /// Of a real number, or of each part of a complex one.
  [[nodiscard]] Element element() const;

  nanobind::ndarray<nanobind::ro> array_;
};

/// The package's tuple of potential, gradient and Hessian.
struct FieldArrays {
  Array potential;
  Array gradient;
  Array hessian;

  explicit FieldArrays(const nanobind::tuple& field)
      : potential(field[0]), gradient(field[1]), hessian(field[2]) {}

  /// Calls `use` with their `FieldView`. They must be contiguous, and of one floating-point type.
  template <class Use>
  void visit(const Use& use) const {
    if (potential.complex()) {
      potential.single() ? use(view<std::complex<float>>()) : use(view<std::complex<double>>());
    } else {
      potential.single() ? use(view<float>()) : use(view<double>());
    }
  }

 private:
  template <Value T>
  [[nodiscard]] FieldView<T> view() const {
    return {potential.span<T>(), gradient.span<T>(), hessian.span<T>()};
  }
};

/// Adds `GpuArray` to the module.
void bind_arrays(nanobind::module_& module);

}  // namespace farfield::python
