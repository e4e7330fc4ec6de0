// The Green's functions that a plan can sum. `r` is the distance from the source to the target, and a pair at
// `r = 0` adds nothing.
#pragma once

#include <complex>
#include <variant>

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

using Kernel = std::variant<Laplace, Helmholtz, Yukawa>;

/// The multipole method takes a cloud of points that is up to this many wavelengths across.
inline constexpr double max_wavelengths = 32;

/// Whether real strengths give a complex field.
constexpr bool is_complex(const Kernel& kernel) { return std::holds_alternative<Helmholtz>(kernel); }

}  // namespace farfield
