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

inline Point about_z_axis(double radius, double angle, double z) {
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

/// Maps two numbers in [0, 1) evenly to a sphere about the origin.
inline Point sphere_point(double radius, double height, double turn) {
  const double z = 2 * height - 1;
  return about_z_axis(radius * std::sqrt(1 - z * z), 2 * std::numbers::pi * turn, radius * z);
}

/// The radius that holds this share of the mass of a Plummer sphere of scale radius 1.
inline double radius_holding(double mass) { return 1 / std::sqrt(std::pow(mass, -2.0 / 3) - 1); }

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  double angle() { return 2 * std::numbers::pi * uniform(); }

  /// Of mean 0 and variance 1, by Box and Muller's transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(angle());
  }

  Point in_cube() { return {uniform(), uniform(), uniform()}; }

  Point on_sphere(double radius, const Point& centre = {}) {
    const double height = uniform();
    const Point ring = sphere_point(radius, height, uniform());
    return {centre[0] + ring[0], centre[1] + ring[1], centre[2] + ring[2]};
  }

  Point on_torus(double tube_radius) {
    for (;;) {
      const double round_tube = angle();
      const double radius = 1 + tube_radius * std::cos(round_tube);
      // The outer side has more area, in proportion to its radius.
      if (uniform() * (1 + tube_radius) < radius) {
        return about_z_axis(radius, angle(), tube_radius * std::sin(round_tube));
      }
    }
  }

  /// The share of a Plummer sphere's mass that lies inside a body, for bodies within `cut_off` scale radii.
  double plummer_mass(double cut_off) {
    for (;;) {
      const double mass = uniform();
      // The first test implies the second, and spares nearly every body its cost.
      if (mass < 1 - 2 / (cut_off * cut_off) || radius_holding(mass) <= cut_off) return mass;
    }
  }

  /// The distance of such a body from the centre.
  double plummer_radius(double cut_off) { return radius_holding(plummer_mass(cut_off)); }

 private:
  std::mt19937_64 engine_;
};

/// Those on which the tests prove the tolerance.
inline const std::vector<std::string> distributions = {"cube", "sphere", "plummer", "lattice", "clusters"};

inline const std::vector<std::string> all_distributions = {"cube",     "sphere", "plummer",  "lattice",
                                                           "clusters", "copies", "outlier",  "nested",
                                                           "helix",    "disc",   "gaussian", "torus"};

/// - cube: uniform in the unit cube.
/// - sphere: uniform on the unit sphere's surface.
/// - plummer: a Plummer sphere, cut at 100 scale radii.
/// - lattice: the first points of a cubic lattice of spacing 1, so that its planes are box faces.
/// - clusters: 24 balls in the unit cube, of radii from 1e-3 to 1e-1 and denser towards their centres.
/// And three that break simple trees:
/// - copies: a cube in which every other point is the same one.
/// - outlier: a cube, and one point 1e12 away.
/// - nested: 13 balls about one centre, of radii from 1 down to 1e-12.
/// And four to which no constant is tuned:
/// - helix: uniform along five turns of radius 1 and pitch 1.
/// - disc: a galaxy's disc, exponential with scale length 1, and normal in height with deviation 0.01.
/// - gaussian: normal along each axis, with deviation 1.
/// - torus: uniform on the surface of a ring of radius 1, whose tube has radius 0.3.
inline Points make_points(const std::string& distribution, std::size_t count, std::uint64_t seed = 1) {
  Random random(seed);
  Points points(count);
  if (distribution == "cube") {
    for (Point& point : points) point = random.in_cube();
  } else if (distribution == "sphere") {
    for (Point& point : points) point = random.on_sphere(1);
  } else if (distribution == "plummer") {
    // The draws come in one order, and threads share the slow functions of them.
    for (Point& point : points) point = {random.plummer_mass(100), random.uniform(), random.uniform()};
#pragma omp parallel for if (count > 1'000'000)
    for (Point& point : points) point = sphere_point(radius_holding(point[0]), point[1], point[2]);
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
  } else if (distribution == "helix") {
    for (Point& point : points) {
      const double turns = 5 * random.uniform();
      point = about_z_axis(1, 2 * std::numbers::pi * turns, turns);
    }
  } else if (distribution == "disc") {
    for (Point& point : points) {
      // A sum of two exponential deviates has the density r exp(-r).
      const double radius = -std::log((1 - random.uniform()) * (1 - random.uniform()));
      const double angle = random.angle();
      point = about_z_axis(radius, angle, 0.01 * random.normal());
    }
  } else if (distribution == "gaussian") {
    for (Point& point : points) point = {random.normal(), random.normal(), random.normal()};
  } else if (distribution == "torus") {
    for (Point& point : points) point = random.on_torus(0.3);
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
