// The fields that no layer makes: an incident one, and that of a body force. All is in the caller's units.
#pragma once

#include "fmm/bem/problem.hpp"

namespace farfield::bem {

/// One quantity at one point, with room for any.
using Sample = std::array<Complex, 9>;

using ComplexVector = std::array<Complex, 3>;

/// `factor direction x vector`.
Sample crossed(const Point& direction, const ComplexVector& vector, Complex factor);

/// A matrix times a vector. A scalar's gradient is a matrix of one row.
Sample times_normal(const Sample& matrix, const Point& normal);

void check_incident(const Problem& problem, const Incident& incident);

bool has_complex_strength(const std::optional<Incident>& incident);
/// Of a point source, in the surface's units.
std::optional<Point> singularity_of(const Incident& incident, const Surface& surface);

/// It is 0 without an incident field, and at a point source.
Sample incident_at(const Problem& problem, const std::optional<Incident>& incident, const Point& point,
                   Quantity quantity);

/// A solid that the body force compresses along itself and does not widen, or a fluid at rest.
Sample weight_at(const Problem& problem, const Point& point, Quantity quantity);

}  // namespace farfield::bem
