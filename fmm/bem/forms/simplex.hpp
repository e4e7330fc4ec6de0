// A point, a segment or a triangle within an element.
#pragma once

#include <algorithm>
#include <cmath>

#include "fmm/bem/forms/pair_job.hpp"
#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The host's own vector arithmetic is compiled for another instruction set.
struct Triple {
  double x = 0;
  double y = 0;
  double z = 0;

  [[nodiscard]] FARFIELD_INLINE double operator[](int axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  FARFIELD_INLINE Triple operator+(const Triple& other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
  FARFIELD_INLINE Triple operator-(const Triple& other) const {
    return {x - other.x, y - other.y, z - other.z};
  }
  FARFIELD_INLINE Triple operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  [[nodiscard]] FARFIELD_INLINE double dot(const Triple& other) const {
    return x * other.x + y * other.y + z * other.z;
  }
  [[nodiscard]] FARFIELD_INLINE double square() const { return dot(*this); }
  [[nodiscard]] FARFIELD_INLINE Triple cross(const Triple& other) const {
    return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
  }
};

FARFIELD_INLINE Triple triple_of(const bem::Vector3& vector) { return {vector[0], vector[1], vector[2]}; }

struct Simplex {
  int size = 0;  ///< Its corners.
  Triple position[3] = {};
  Triple shapes[3] = {};  ///< The element's, at each corner.
  double measure = 1;     ///< What its rule's weights are multiplied by.

  void add_corner(const Triple& its_position, const Triple& its_shapes) {
    position[size] = its_position;
    shapes[size++] = its_shapes;
  }

  [[nodiscard]] Triple centre() const { return (position[0] + position[1] + position[2]) * (1.0 / size); }

  [[nodiscard]] double radius() const {
    const Triple middle = centre();
    double square = 0;
    for (int corner = 0; corner < size; ++corner)
      square = std::max(square, (position[corner] - middle).square());
    return std::sqrt(square);
  }

  /// With `rim`, a triangle counts as its sides.
  [[nodiscard]] double distance_to(const Triple& point, bool rim = false) const {
    if (size == 1) return std::sqrt((point - position[0]).square());
    const Triple normal = (position[1] - position[0]).cross(position[2] - position[0]);
    bool over = size == 3 && !rim;
    double least = HUGE_VAL;
    for (int corner = 0; corner < (size == 3 ? 3 : 1); ++corner) {
      const Triple side = position[(corner + 1) % 3] - position[corner];
      const Triple apart = point - position[corner];
      over = over && side.cross(apart).dot(normal) > 0;
      least =
          std::min(least, (apart - side * std::clamp(apart.dot(side) / side.square(), 0.0, 1.0)).square());
    }
    return over ? std::fabs((point - position[0]).dot(normal)) / std::sqrt(normal.square())
                : std::sqrt(least);
  }

  /// Across its longest side.
  [[nodiscard]] std::array<Simplex, 2> halves() const {
    const auto square = [&](int corner) { return (position[(corner + 1) % 3] - position[corner]).square(); };
    int first = 0;
    for (int corner = 1; corner < 3 && size == 3; ++corner)
      first = square(corner) > square(first) ? corner : first;
    const int ends[] = {first, (first + 1) % 3};
    std::array both{*this, *this};
    for (int half = 0; half < 2; ++half) {
      both[half].position[ends[half]] = (position[ends[0]] + position[ends[1]]) * 0.5;
      both[half].shapes[ends[half]] = (shapes[ends[0]] + shapes[ends[1]]) * 0.5;
      both[half].measure /= 2;
    }
    return both;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
