// A plan's kernel, checked, in the terms of kernels/wave.hpp.
#pragma once

#include <complex>
#include <cstddef>

#include "farfield/kernels.hpp"

namespace farfield {

/// Sets the kernel's value, without its factor, at each distance. Their count is a multiple of 8.
using KernelValues = void (*)(std::complex<double> wavenumber, const double* distances, std::ptrdiff_t count,
                              std::complex<double>* values);

struct KernelSpec {
  const char* name = nullptr;
  bool complex = false;
  bool scale_free = false;
  double cost = 1;
  KernelValues values = nullptr;
  std::complex<double> wavenumber = {};
};

/// The cheapest of the engine's kernels that has the same values. Throws for a bad parameter.
KernelSpec spec_of(const Kernel& kernel);

/// The kernel whose values are the complex conjugates.
Kernel conjugate_of(const Kernel& kernel);

}  // namespace farfield
