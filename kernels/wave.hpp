// What the kernels share. Each solves the Helmholtz equation away from its source, for some complex
// wavenumber `k`, and is `1 / r` times a function of `k r`.
//
// A kernel is a struct with
//
//   name, complex    what a plan calls it, and whether its values are complex
//   scale_free       whether it is `1 / r` itself
//   cost             the time of one pair, in Laplace pairs
//   at<Grade>(wave, r, inverse)   its value `G` and slope `G'`, over a number type; 0 where `inverse` is
//
// The engine applies the factor `1 / (4 pi)` as it hands the results back.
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

/// A wavenumber in the units of a frame, in the forms that the formulas take.
template <class Real>
struct Wave {
  Real oscillation;  ///< The real part.
  Real decay;        ///< The imaginary part.
  Complex<Real> square;
  Real half_turns;  ///< In a unit of length.
  Real doublings;   ///< Likewise; not positive.
  Real reach;       ///< From here on the kernel is 0, or no real pair lies.

  FARFIELD_INLINE static Wave of(Complex<double> k) {
    constexpr bool single = sizeof(Real) == sizeof(float);
    const double half_turns = k.real * std::numbers::inv_pi;
    const double halvings = k.imaginary * std::numbers::log2e;
    const double reach = 1 / std::max({std::fabs(half_turns) * (single ? 0x1p-21 : 0x1p-50),
                                       halvings / (single ? 90 : 1020), single ? 1e-37 : 1e-300});
    const auto real = [](double value) { return static_cast<Real>(value); };
    const Complex<double> square = k * k;
    return {real(k.real),     real(k.imaginary), {real(square.real), real(square.imaginary)},
            real(half_turns), real(-halvings),   real(reach)};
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
