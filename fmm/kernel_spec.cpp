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

KernelSpec checked(const Gravity& kernel) {
  if (!(kernel.softening >= 0) || kernel.softening > 1e100)
    throw std::invalid_argument(fmt::format("softening is {}; it must be from 0 to 1e100", kernel.softening));
  if (!(kernel.G >= 1e-100) || kernel.G > 1e100)
    throw std::invalid_argument(fmt::format("G is {}; it must be from 1e-100 to 1e100", kernel.G));
  KernelSpec spec = checked(Laplace{});
  spec.softening = {kernel.softening, kernel.shape == SofteningShape::spline && kernel.softening > 0};
  spec.factor = -kernel.G;
  if (spec.softening.spline) {
    spec.name = host::SplineKernel::name;
    spec.cost = host::SplineKernel::cost;
  }
  return spec;
}

void check_modulus(const char* name, double value) {
  if (!(value >= 1e-100) || value > 1e100)
    throw std::invalid_argument(fmt::format("{} is {}; it must be from 1e-100 to 1e100", name, value));
}

KernelSpec elastic_spec(double modulus, double poisson_ratio) {
  KernelSpec spec = checked(Laplace{});
  spec.family = Family::elastic;
  spec.coupling = 1 - 2 * poisson_ratio;
  spec.modulus = modulus;
  spec.pressure_factor = spec.factor * poisson_ratio / (1 - poisson_ratio);
  spec.factor /= 4 * modulus * (1 - poisson_ratio);
  return spec;
}

KernelSpec checked(const Stokes& kernel) {
  check_modulus("viscosity", kernel.viscosity);
  return elastic_spec(kernel.viscosity, 0.5);
}

KernelSpec checked(const Kelvin& kernel) {
  check_modulus("shear_modulus", kernel.shear_modulus);
  if (!(kernel.poisson_ratio > -1) || kernel.poisson_ratio > 0.5)
    throw std::invalid_argument(
        fmt::format("poisson_ratio is {}; it must be above -1 and at most 0.5", kernel.poisson_ratio));
  return elastic_spec(kernel.shear_modulus, kernel.poisson_ratio);
}

KernelSpec checked(const Maxwell& kernel) {
  if (kernel.k == 0.0) throw std::invalid_argument("k is 0, but Maxwell's kernel divides by it");
  checked(Helmholtz{kernel.k});
  // Its pairs have complex factors, even where `k` is imaginary.
  KernelSpec spec = spec_for<host::HelmholtzKernel>(kernel.k);
  spec.family = Family::electric;
  const std::complex<double> turn = std::conj(kernel.k) / std::abs(kernel.k);
  spec.coupling = turn * turn;
  return spec;
}

}  // namespace

SofteningShape softening_shape(std::string_view name) {
  for (const SofteningShape shape : {SofteningShape::plummer, SofteningShape::spline}) {
    if (name == name_of(shape)) return shape;
  }
  throw std::invalid_argument(fmt::format(R"(unknown shape "{}"; use "plummer" or "spline")", name));
}

KernelSpec spec_of(const Kernel& kernel) {
  return std::visit([](const auto& held) { return checked(held); }, kernel);
}

Kernel conjugate_of(const Kernel& kernel) {
  if (const auto* light = std::get_if<Maxwell>(&kernel)) return Maxwell{-std::conj(light->k)};
  const auto* waves = std::get_if<Helmholtz>(&kernel);
  return waves != nullptr ? Helmholtz{-std::conj(waves->k)} : kernel;
}

}  // namespace farfield
