// The Green's functions that a plan can sum. `r` is the distance from the source to the target, and a pair at
// `r = 0` adds nothing where the kernel is singular.
#pragma once

#include <complex>
#include <string_view>
#include <variant>

#include "farfield/export.hpp"

namespace farfield {

/// `1 / (4 pi r)`.
struct Laplace {};

/// `exp(i k r) / (4 pi r)`, for the time factor `exp(-i w t)`. Its field is complex.
struct Helmholtz {
  std::complex<double> k;  ///< The imaginary part is not negative.
};

/// `exp(-kappa r) / (4 pi r)`.
struct Yukawa {
  double kappa = 0;  ///< Not negative.
};

enum class SofteningShape {
  plummer,  ///< `-G / sqrt(r^2 + softening^2)`.
  spline    ///< Of a mass that is spread as a cubic spline: `-G / r` beyond twice the softening.
};

/// The potential of masses. Acceleration is minus its gradient. Where the sources are the targets, each
/// body's own term is left out.
struct Gravity {
  double softening = 0;  ///< From 0 to 1e100.
  SofteningShape shape = SofteningShape::plummer;
  double G = 1;  ///< From 1e-100 to 1e100.
};

/// Between a shape and its name, "plummer" or "spline". Any other name throws `std::invalid_argument`.
[[nodiscard]] FARFIELD_API SofteningShape softening_shape(std::string_view name);
[[nodiscard]] constexpr const char* name_of(SofteningShape shape) {
  return shape == SofteningShape::spline ? "spline" : "plummer";
}

// The vector kernels are 3 x 3 matrices, with `d` the vector from the source to the target.

/// The velocity of a slow viscous flow, from forces: `(I / r + d d^T / r^3) / (8 pi viscosity)`.
struct Stokes {
  double viscosity = 1;  ///< From 1e-100 to 1e100.
};

/// The displacement of an elastic solid, from forces: `((3 - 4 nu) I / r + d d^T / r^3) / (16 pi mu (1 -
/// nu))`.
struct Kelvin {
  double shear_modulus = 1;  ///< `mu`, from 1e-100 to 1e100.
  double poisson_ratio = 0;  ///< `nu`, above -1 and at most 0.5.
};

/// `(I + grad grad / k^2) exp(i k r) / (4 pi r)`. Its field is complex.
struct Maxwell {
  std::complex<double> k;  ///< Not 0. The imaginary part is not negative.
};

using Kernel = std::variant<Laplace, Helmholtz, Yukawa, Gravity, Stokes, Kelvin, Maxwell>;

/// The multipole method takes a cloud of points that is up to this many wavelengths across.
inline constexpr double max_wavelengths = 32;

/// Whether real strengths give a complex field.
constexpr bool is_complex(const Kernel& kernel) {
  return std::holds_alternative<Helmholtz>(kernel) || std::holds_alternative<Maxwell>(kernel);
}

/// Whether it is `Stokes` or `Kelvin`.
constexpr bool is_elastic(const Kernel& kernel) {
  return std::holds_alternative<Stokes>(kernel) || std::holds_alternative<Kelvin>(kernel);
}

/// The numbers in one charge, and in one potential: 1 or 3.
constexpr int components_of(const Kernel& kernel) {
  return is_elastic(kernel) || std::holds_alternative<Maxwell>(kernel) ? 3 : 1;
}

}  // namespace farfield
