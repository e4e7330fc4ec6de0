// The gravitational kernel from its textbook formulas, for sums that share no code with the engine.
#pragma once

#include <array>
#include <cmath>

#include "farfield/kernels.hpp"

namespace farfield::bench {

/// The kernel at distance `r`, and its first three derivatives by `r^2 / 2`. One that is infinite at `r = 0`
/// is given as 0 there, where it multiplies a higher power of the separation.
inline std::array<long double, 4> gravity_derivatives(const Gravity& kernel, long double r) {
  const long double length = kernel.softening;
  if (kernel.shape == SofteningShape::plummer || r >= 2 * length) {
    const long double square = r * r + (kernel.shape == SofteningShape::plummer ? length * length : 0);
    const long double value = -kernel.G / std::sqrt(square);
    return {value, -value / square, 3 * value / square / square, -15 * value / square / square / square};
  }
  // By powers of `u` from -1 to 5.
  using Powers = std::array<long double, 7>;
  const long double u = r / length;
  const Powers terms = u < 1 ? Powers{0, 7.0L / 5, 0, -2.0L / 3, 0, 3.0L / 10, -1.0L / 10}
                             : Powers{-1.0L / 15, 8.0L / 5, 0, -4.0L / 3, 1, -3.0L / 10, 1.0L / 30};
  std::array<long double, 4> derivatives{};
  const long double inverse = u > 0 ? 1 / u : 0;
  long double raised = inverse;
  for (int index = 0; index < std::ssize(terms); raised = ++index == 1 ? 1 : raised * u) {
    long double factor = -kernel.G * terms[index] / length;
    long double lowered = raised;
    int power = index - 1;
    for (long double& derivative : derivatives) {
      derivative += factor * (power == 0 ? 1 : lowered);
      factor *= power / (length * length);
      lowered *= inverse * inverse;
      power -= 2;
    }
  }
  return derivatives;
}

}  // namespace farfield::bench
