// A plan's kernel, checked, in the terms of kernels/wave.hpp.
#pragma once

#include <complex>
#include <cstddef>
#include <numbers>

#include "farfield/kernels.hpp"
#include "kernels/layout.hpp"

namespace farfield {

/// Sets the kernel's value, without its factor, at each distance. Their count is a multiple of 8.
using KernelValues = void (*)(std::complex<double> wavenumber, const double* distances, std::ptrdiff_t count,
                              std::complex<double>* values);

struct Softening {
  double length = 0;
  bool spline = false;

  /// The kernel without its factor at `r = 0`, and its second derivative there.
  [[nodiscard]] double peak() const { return (spline ? 7.0 / 5 : 1) / length; }
  [[nodiscard]] double curvature() const { return -(spline ? 4.0 / 3 : 1) / (length * length * length); }

  [[nodiscard]] Softening in_units_of(double unit) const { return {length / unit, spline}; }

  bool operator==(const Softening&) const = default;
};

struct KernelSpec {
  const char* name = nullptr;
  bool complex = false;
  bool polynomial = false;  ///< It has no wavenumber, so polynomials are its basis, the same on every level.
  double cost = 1;
  KernelValues values = nullptr;
  std::complex<double> wavenumber = {};
  Softening softening = {};
  double factor = 0.25 * std::numbers::inv_pi;

  // A vector kernel is made of fields of the scalar one above.
  Family family = Family::scalar;
  std::complex<double> coupling = {};  ///< As in `Scales`.
  double modulus = 1;                  ///< Which multiplies a stresslet.
  double pressure_factor = 0;

  [[nodiscard]] bool is_softened() const { return softening.length > 0; }
};

/// The cheapest of the engine's kernels that has the same values. Throws for a bad parameter.
KernelSpec spec_of(const Kernel& kernel);

/// The kernel whose values are the complex conjugates.
Kernel conjugate_of(const Kernel& kernel);

}  // namespace farfield
