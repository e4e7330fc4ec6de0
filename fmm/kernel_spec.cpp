#include "fmm/kernel_spec.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "fmm/spec_for.hpp"
#include "kernels/kernel_list.hpp"

namespace farfield {
namespace {

KernelSpec checked(const Laplace& /*kernel*/) { return spec_for<host::LaplaceKernel>(0); }

KernelSpec checked(const Yukawa& kernel) {
  if (!std::isfinite(kernel.kappa) || kernel.kappa < 0)
    throw std::invalid_argument(
        fmt::format("kappa is {}; it must be finite, and not negative", kernel.kappa));
  return kernel.kappa == 0 ? checked(Laplace{}) : spec_for<host::YukawaKernel>({0, kernel.kappa});
}

KernelSpec checked(const Helmholtz& kernel) {
  const std::complex<double> k = kernel.k;
  if (!std::isfinite(k.real()) || !std::isfinite(k.imag()) || k.imag() < 0) {
    throw std::invalid_argument(fmt::format(
        "k is {}{:+}i; it must be finite, with an imaginary part that is not negative", k.real(), k.imag()));
  }
  return k.real() == 0 ? checked(Yukawa{k.imag()}) : spec_for<host::HelmholtzKernel>(k);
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
