// What the kernels share. Each is `1 / r` times a function of `r` over some length.
//
// A kernel is a struct with
//
//   name, complex    what a plan calls it, and whether its values are complex
//   scale_free       whether it is `1 / r` itself; a softening is then part of `r`, as a fourth coordinate
//   cost             the time of one pair, in Laplace pairs
//   at<Grade>(wave, r, inverse)   its value `G` and slope `G'`, over a number type; 0 where `inverse` is
//
// Higher derivatives follow from the Helmholtz equation. A kernel that does not solve it has, in place of
// `at`,
//
//   factor<N>(wave, r, inverse)   the factor `fN` of pair_terms.hpp
//   plain_from       if it has one, the distance in softenings from which it is `1 / r`
//
// The engine applies a constant factor, such as `1 / (4 pi)`, as it hands the results back.
#pragma once

#include <algorithm>
#include <numbers>

#include "kernels/elementary.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Value>
struct ValueAndSlope {
  Value value;
  Value slope;
};

/// A kernel's parameters.
struct Scales {
  Complex<double> wavenumber = {};
  double softening = 0;
  Complex<double> coupling = {};  ///< Of a vector kernel's components: `1 - 2 nu`, or `|k|^2 / k^2`.

  /// In units that are `zoom` times smaller.
  [[nodiscard]] FARFIELD_INLINE Scales zoomed(double zoom) const {
    return {wavenumber * (1 / zoom), softening * zoom, coupling};
  }
};

/// The scales in the units of a frame, in the forms that the formulas take.
template <class Real>
struct Wave {
  Real oscillation;  ///< The real part.
  Real decay;        ///< The imaginary part.
  Complex<Real> square;
  Real half_turns;  ///< In a unit of length.
  Real doublings;   ///< Likewise; not positive.
  Real reach;       ///< From here on the kernel is 0, or no real pair lies.
  Real over_softening;
  Complex<Real> coupling;

  FARFIELD_INLINE static Wave of(const Scales& scales) {
    const Complex<double> k = scales.wavenumber;
    constexpr bool single = sizeof(Real) == sizeof(float);
    const double half_turns = k.real * std::numbers::inv_pi;
    const double halvings = k.imaginary * std::numbers::log2e;
    const double reach = 1 / std::max({std::fabs(half_turns) * (single ? 0x1p-21 : 0x1p-50),
                                       halvings / (single ? 90 : 1020), single ? 1e-37 : 1e-300});
    const auto real = [](double value) { return static_cast<Real>(value); };
    const Complex<double> square = k * k;
    return {real(k.real),
            real(k.imaginary),
            {real(square.real), real(square.imaginary)},
            real(half_turns),
            real(-halvings),
            real(reach),
            real(1 / std::max(scales.softening, single ? 1e-18 : 1e-150)),
            {real(scales.coupling.real), real(scales.coupling.imaginary)}};
  }

  /// `amplitude * exp(-decay r)`.
  template <Accuracy Grade, class T>
  [[nodiscard]] FARFIELD_INLINE T damped(T amplitude, T r) const {
    return r < reach ? amplitude * two_to_the<Grade>(r * doublings) : T{};
  }

  /// `amplitude * exp(i oscillation r)`.
  template <Accuracy Grade, class T>
  [[nodiscard]] FARFIELD_INLINE Complex<T> shifted(T amplitude, T r) const {
    return turned<Grade>(amplitude, (r < reach ? r : reach - T{}) * half_turns);
  }
};

}  // namespace farfield::FARFIELD_BACKEND
