// The answers that boundary elements are tested against. They share no code or formula with the library.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "farfield/mesh.hpp"

namespace farfield::testing {

using Complex = std::complex<double>;
using Vector = std::vector<Complex>;

enum Layer { single, dipole, adjoint, hypersingular };

/// A row of each layer at a point, by cutting triangles until each part is far from it. `own` is the triangle
/// whose centroid it is, or -1.
std::array<Vector, 4> brute_force_rows(const Mesh& mesh, Complex k, const Point& point,
                                       const Point& direction, int own = -1);

Complex row_times(const Vector& row, const Vector& x);
double norm_of(const Vector& values);
double relative_error(const Vector& found, const Vector& right);

/// By Gaussian elimination.
Vector dense_solution(std::vector<Vector> rows, Vector right_side);

/// On the unit sphere in the wave `exp(i k z)`, at these directions from its centre: the total field if it is
/// rigid, or the flux if it is soft.
Vector sphere_series(double k, bool rigid, const std::vector<Point>& directions);
Vector rigid_sphere_far_field(double k, const std::vector<Point>& directions);

}  // namespace farfield::testing
