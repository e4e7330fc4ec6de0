#include "fmm/kernel_spec.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "kernels/cpu/simd.hpp"
#include "kernels/kernel_list.hpp"

namespace farfield {
namespace {

template <class AnyKernel>
KernelSpec spec(std::complex<double> wavenumber) {
  const auto values = [](std::complex<double> k, const double* distances, std::ptrdiff_t count,
                         std::complex<double>* results) {
    const auto wave = host::Wave<double>::of({k.real(), k.imag()});
    constexpr int width = host::lanes<double>;
    for (std::ptrdiff_t first = 0; first < count; first += width) {
      const host::Pack<double> r = host::load<double>(distances + first);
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

KernelSpec checked(const Laplace& /*kernel*/) { return spec<host::LaplaceKernel>(0); }

KernelSpec checked(const Yukawa& kernel) {
  if (!std::isfinite(kernel.kappa) || kernel.kappa < 0)
    throw std::invalid_argument(
        fmt::format("kappa is {}; it must be finite, and not negative", kernel.kappa));
  return kernel.kappa == 0 ? checked(Laplace{}) : spec<host::YukawaKernel>({0, kernel.kappa});
}

KernelSpec checked(const Helmholtz& kernel) {
  const std::complex<double> k = kernel.k;
  if (!std::isfinite(k.real()) || !std::isfinite(k.imag()) || k.imag() < 0) {
    throw std::invalid_argument(fmt::format(
        "k is {}{:+}i; it must be finite, with an imaginary part that is not negative", k.real(), k.imag()));
  }
  return k.real() == 0 ? checked(Yukawa{k.imag()}) : spec<host::HelmholtzKernel>(k);
}

}  // namespace

KernelSpec spec_of(const Kernel& kernel) {
  return std::visit([](const auto& held) { return checked(held); }, kernel);
}

Kernel conjugate_of(const Kernel& kernel) {
  const auto* waves = std::get_if<Helmholtz>(&kernel);
  return waves != nullptr ? Helmholtz{-std::conj(waves->k)} : kernel;
}

}  // namespace farfield
