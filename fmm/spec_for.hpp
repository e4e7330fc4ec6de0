// Describes one of the engine's kernels to the host's code.
#pragma once

#include "fmm/kernel_spec.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/wave.hpp"

namespace farfield {

template <class AnyKernel>
KernelSpec spec_for(std::complex<double> wavenumber) {
  const auto values = [](std::complex<double> k, const double* distances, std::ptrdiff_t count,
                         std::complex<double>* results) {
    const auto wave = FARFIELD_BACKEND::Wave<double>::of({{k.real(), k.imag()}});
    constexpr int width = FARFIELD_BACKEND::lanes<double>;
    for (std::ptrdiff_t first = 0; first < count; first += width) {
      const FARFIELD_BACKEND::Pack<double> r = FARFIELD_BACKEND::load<double>(distances + first);
      const auto value = AnyKernel::template at<Accuracy::full>(wave, r, 1 / r).value;
      for (int lane = 0; lane < width; ++lane) {
        if constexpr (AnyKernel::complex) {
          results[first + lane] = {value.real[lane], value.imaginary[lane]};
        } else {
          results[first + lane] = value[lane];
        }
      }
    }
  };
  return {AnyKernel::name, AnyKernel::complex, AnyKernel::scale_free, AnyKernel::cost, values, wavenumber};
}

}  // namespace farfield
