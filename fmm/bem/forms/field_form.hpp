// The quantities of a layer's field at points.
#pragma once

#include "fmm/bem/forms/form.hpp"

namespace farfield::bem {

/// The numbers that each point has. Refuses a quantity that the kernel does not have.
int width_of(const Kernel& kernel, Quantity quantity);

/// The quantity's unit, for a potential whose unit is 1.
double unit_of(const Surface& surface, const Kernel& kernel, Quantity quantity);

/// The layer's test space becomes those numbers, at these points of the caller's. `Quantity::magnetic` is the
/// curl.
Form field_form(const Form& layer, std::span<const Point> points, Quantity quantity);

}  // namespace farfield::bem
