// Meshes and habits that the tests of boundary elements share.
#pragma once

#include "tests/bem/brute_force.hpp"
#include "tests/support/devices.hpp"

namespace farfield::testing {

inline Mesh octahedron() {
  return {{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}},
          {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
}

inline Mesh both(const Mesh& first, const Mesh& second) { return join(std::array{first, second}); }

/// With the groups "upper" and "lower", about the plane z = 0.
inline Mesh in_halves(const Mesh& mesh) {
  std::vector<Group> groups{{"upper", {}}, {"lower", {}}};
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle)
    groups[mesh.centroids()[triangle][2] > 0 ? 0 : 1].triangles.push_back(triangle);
  return {mesh.vertices(), mesh.triangles(), groups};
}

inline Kernel kernel_with(Complex k) {
  return k == 0.0 ? Kernel{} : k.real() == 0 ? Kernel{Yukawa{k.imag()}} : Helmholtz{k};
}

template <class Function>
Vector at_each(std::span<const Point> points, const Function& function) {
  Vector values;
  for (const Point& point : points) values.push_back(function(point));
  return values;
}

/// For what does not depend on the instruction set: a GPU if there is one.
inline std::string one_device() { return test_devices().front(); }

}  // namespace farfield::testing
