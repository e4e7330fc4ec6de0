// Arithmetic on points, and the boxes around them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "farfield/mesh.hpp"

namespace farfield::meshing {

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double s, const Point& a) { return {s * a[0], s * a[1], s * a[2]}; }
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Point& a) { return std::sqrt(dot(a, a)); }
inline Point unit(const Point& a) { return (1 / length(a)) * a; }
inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The largest coordinate's size, to which the point's rounding error is proportional.
inline double magnitude(const Point& a) { return std::max({std::abs(a[0]), std::abs(a[1]), std::abs(a[2])}); }

using Corners = std::array<Point, 3>;

/// Along the normal, and as long as twice the area.
inline Point area_vector(const Corners& p) { return cross(p[1] - p[0], p[2] - p[0]); }

/// Empty until it is given a point.
struct Bounds {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Point lower = {far, far, far};
  Point upper = {-far, -far, -far};

  void include(const Point& point) {
    for (int axis = 0; axis < 3; ++axis) {
      lower[axis] = std::min(lower[axis], point[axis]);
      upper[axis] = std::max(upper[axis], point[axis]);
    }
  }
  [[nodiscard]] bool holds(const Point& point) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < lower[axis] || point[axis] > upper[axis]) return false;
    }
    return true;
  }
  [[nodiscard]] bool meets(const Bounds& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (other.upper[axis] < lower[axis] || other.lower[axis] > upper[axis]) return false;
    }
    return true;
  }
  [[nodiscard]] Bounds widened(double margin) const {
    return {lower - Point{margin, margin, margin}, upper + Point{margin, margin, margin}};
  }
  [[nodiscard]] double diagonal() const { return length(upper - lower); }
};

template <class Points>
Bounds bounds_of(const Points& points) {
  Bounds bounds;
  for (const Point& point : points) bounds.include(point);
  return bounds;
}

}  // namespace farfield::meshing
