// Seeded clouds of points and charges, the same on every platform, for the benchmark and the tests.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace farfield::bench {

using Point = std::array<double, 3>;
using Points = std::vector<Point>;

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  Point in_cube() { return {uniform(), uniform(), uniform()}; }

  Point on_sphere(double radius, const Point& centre = {}) {
    const double z = 2 * uniform() - 1;
    const double angle = 2 * std::numbers::pi * uniform();
    const double ring = radius * std::sqrt(1 - z * z);
    return {centre[0] + ring * std::cos(angle), centre[1] + ring * std::sin(angle), centre[2] + radius * z};
  }

  /// The distance of a body from the centre of a Plummer sphere of scale radius 1.
  double plummer_radius(double cut_off) {
    for (;;) {
      const double radius = 1 / std::sqrt(std::pow(uniform(), -2.0 / 3) - 1);
      if (radius <= cut_off) return radius;
    }
  }

 private:
  std::mt19937_64 engine_;
};

inline const std::vector<std::string> distributions = {"cube", "sphere", "plummer", "lattice", "clusters"};

/// - cube: uniform in the unit cube.
/// - sphere: uniform on the unit sphere's surface.
/// - plummer: a Plummer sphere, cut at 100 scale radii.
/// - lattice: the first points of a cubic lattice of spacing 1, so that its planes are box faces.
/// - clusters: 24 balls in the unit cube, of radii from 1e-3 to 1e-1 and denser towards their centres.
/// And three that break simple trees:
/// - copies: a cube in which every other point is the same one.
/// - outlier: a cube, and one point 1e12 away.
/// - nested: 13 balls about one centre, of radii from 1 down to 1e-12.
inline Points make_points(const std::string& distribution, std::size_t count, std::uint64_t seed = 1) {
  Random random(seed);
  Points points(count);
  if (distribution == "cube") {
    for (Point& point : points) point = random.in_cube();
  } else if (distribution == "sphere") {
    for (Point& point : points) point = random.on_sphere(1);
  } else if (distribution == "plummer") {
    for (Point& point : points) point = random.on_sphere(random.plummer_radius(100));
  } else if (distribution == "lattice") {
    const auto side = static_cast<std::size_t>(std::ceil(std::cbrt(static_cast<double>(count)) - 1e-9));
    for (std::size_t index = 0; index < count; ++index) {
      const std::array<std::size_t, 3> cell{index % side, index / side % side, index / side / side};
      for (int axis = 0; axis < 3; ++axis) points[index][axis] = static_cast<double>(cell[axis]);
    }
  } else if (distribution == "clusters") {
    std::array<Point, 24> centres{};
    for (Point& centre : centres) centre = random.in_cube();
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t cluster = index % centres.size();
      const double radius = 1e-3 * std::pow(100.0, static_cast<double>(cluster) / (centres.size() - 1));
      points[index] = random.on_sphere(radius * std::sqrt(random.uniform()), centres[cluster]);
    }
  } else if (distribution == "copies") {
    for (std::size_t index = 0; index < count; ++index) {
      points[index] = index % 2 == 0 ? random.in_cube() : points[0];
    }
  } else if (distribution == "outlier") {
    for (Point& point : points) point = random.in_cube();
    if (count > 0) points[count / 2] = {-1e12, 3e11, 7e11};
  } else if (distribution == "nested") {
    for (std::size_t index = 0; index < count; ++index) {
      points[index] = random.on_sphere(
          std::pow(10.0, -static_cast<double>(index % 13)) * std::cbrt(random.uniform()), {0.3, 0.2, 0.1});
    }
  } else {
    throw std::invalid_argument("unknown distribution \"" + distribution + "\"");
  }
  return points;
}

/// Uniform in [-1, 1], or all 1.
inline std::vector<double> make_charges(std::size_t count, bool mixed_signs, std::uint64_t seed = 2) {
  Random random(seed);
  std::vector<double> charges(count, 1);
  if (mixed_signs) {
    for (double& charge : charges) charge = 2 * random.uniform() - 1;
  }
  return charges;
}

}  // namespace farfield::bench
