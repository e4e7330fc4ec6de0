// What the tests of meshes share.
#pragma once

#include "farfield/mesh.hpp"
#include "scratch.hpp"

namespace farfield::testing {

struct Soup {
  std::vector<Point> vertices;
  std::vector<Triangle> triangles;

  [[nodiscard]] Mesh mesh() const { return {vertices, triangles}; }
};

inline Soup tetrahedron() {
  return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
}

inline std::string repairs_of(const Mesh& mesh) {
  std::string text;
  mesh.report().repairs.for_each([&](const std::string& name, std::size_t count) {
    if (count > 0) text += name + " " + std::to_string(count) + " ";
  });
  return text;
}

template <class Action>
void check_throws(const Action& action, const char* phrase) {
  std::string message = "(nothing was thrown)";
  try {
    static_cast<void>(action());
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(phrase) != std::string::npos, message);
}

}  // namespace farfield::testing
