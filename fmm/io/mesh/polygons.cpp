// Divides a face into triangles by cutting off ears: corners whose triangle holds no other corner.
#include "fmm/io/mesh/mesh_parts.hpp"
#include "fmm/io/text.hpp"
#include "fmm/mesh/geometry.hpp"

namespace farfield::io {
namespace {

// Finding ears takes at least the square of this many steps.
constexpr std::size_t most_concave_corners = 5000;

/// A polygon as seen along its mean normal.
class Outline {
 public:
  Outline(std::span<const Triangle> fan, std::span<const Point> vertices) : vertices_(vertices) {
    using meshing::operator+;
    for (const auto& [a, b, c] : fan) normal_ = normal_ + area_of(a, b, c);
  }

  /// Positive where `a`, `b` and `c` are wound like the polygon.
  [[nodiscard]] double turn(int a, int b, int c) const { return meshing::dot(normal_, area_of(a, b, c)); }

  [[nodiscard]] bool is_ear(const Triangle& ear, std::span<const int> corners) const {
    const auto blocks = [&](int v) {
      // The bridge to a hole passes its ends twice.
      if (std::ranges::any_of(ear, [&](int own) { return vertices_[own] == vertices_[v]; })) return false;
      return turn(ear[0], ear[1], v) >= 0 && turn(ear[1], ear[2], v) >= 0 && turn(ear[2], ear[0], v) >= 0;
    };
    return turn(ear[0], ear[1], ear[2]) > 0 && std::ranges::none_of(corners, blocks);
  }

 private:
  [[nodiscard]] Point area_of(int a, int b, int c) const {
    return meshing::area_vector({vertices_[a], vertices_[b], vertices_[c]});
  }

  std::span<const Point> vertices_;
  Point normal_ = {};
};

}  // namespace

void divide_polygon(std::span<Triangle> fan, std::span<const Point> vertices) {
  const Outline outline(fan, vertices);
  if (std::ranges::all_of(fan, [&](const Triangle& t) { return outline.turn(t[0], t[1], t[2]) > 0; })) return;
  std::vector<int> corners = {fan[0][0], fan[0][1]};
  for (const Triangle& triangle : fan) corners.push_back(triangle[2]);
  if (corners.size() > most_concave_corners) {
    refuse("has a concave face of " + count_of(corners.size(), "corner") + "; export it as triangles");
  }
  std::size_t at = 0;
  bool has_ears = true;  // A face that crosses itself may run out of them, and is then cut anywhere.
  for (Triangle& triangle : fan) {
    const std::size_t count = corners.size();
    for (std::size_t tries = 1;; ++tries, ++at) {
      at %= count;
      triangle = {corners[(at + count - 1) % count], corners[at], corners[(at + 1) % count]};
      if (!has_ears || outline.is_ear(triangle, corners)) break;
      has_ears = tries < count;
    }
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

}  // namespace farfield::io
