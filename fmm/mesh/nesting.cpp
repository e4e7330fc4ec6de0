// Which piece lies inside which. A few points of each piece send rays along +x, and each triangle of a closed
// piece looks up the rays that start within that piece's box and pass through its own. So the work follows
// the number of pieces that really overlap.
#include <numeric>

#include "fmm/mesh/point_tree.hpp"
#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {
namespace {

// They vote, since a point where two pieces touch could fall on either side.
constexpr int rays_per_piece = 7;
// How far a piece's box may stand out of the box around it, relative to that one's size.
constexpr double box_slack = 1e-6;

/// An edge counts the same for both of its triangles, whatever the rounding, so no ray slips between them.
bool ray_crosses(const Point& start, Corners p) {
  for (Point& corner : p) corner = corner - start;
  bool within = false;
  for (int corner = 0; corner < 3; ++corner) {
    const Point& a = p[corner];
    const Point& b = p[(corner + 1) % 3];
    if ((a[1] > 0) == (b[1] > 0)) continue;
    const Point& above = a[1] > 0 ? a : b;
    const Point& below = a[1] > 0 ? b : a;
    if (above[1] * below[2] > below[1] * above[2]) within = !within;
  }
  const Point normal = area_vector(p);
  return within && (dot(p[0], normal) > 0) == (normal[0] > 0);
}

/// The triangles, piece after piece.
struct Members {
  std::vector<int> begin;
  std::vector<int> triangles;

  explicit Members(const Pieces& pieces) : triangles(pieces.of_triangle.size()) {
    int total = 0;
    for (const Piece& piece : pieces.list) begin.push_back(total += static_cast<int>(piece.triangles));
    for (int t = total - 1; t >= 0; --t) triangles[--begin[pieces.of_triangle[t]]] = t;
    begin.push_back(total);
  }

  [[nodiscard]] std::span<const int> of(int piece) const {
    return {triangles.data() + begin[piece], triangles.data() + begin[piece + 1]};
  }
};

PointTree ray_starts(const Draft& draft, const Pieces& pieces, const Members& members) {
  std::vector<PointTree::Entry> starts;
  for (int piece = 0; piece < std::ssize(pieces.list); ++piece) {
    const std::span<const int> own = members.of(piece);
    for (int ray = 0; ray < rays_per_piece; ++ray) {
      const Corners p =
          draft.corners(draft.triangles[own[own.size() * (2 * ray + 1) / (2 * rays_per_piece)]]);
      // Off the centroid, which a regular mesh lines up with other pieces' edges.
      starts.push_back(
          {p[0] + 0.3183 * (p[1] - p[0]) + 0.2718 * (p[2] - p[0]), piece * rays_per_piece + ray});
    }
  }
  return PointTree(std::move(starts));
}

/// Whether `inner` could lie in `outer`. No piece can come to enclose itself, even where surfaces cross.
bool fits_in(const Piece& inner, const Piece& outer) {
  const Bounds box{outer.lower, outer.upper};
  const Bounds room = box.widened(box_slack * box.diagonal());
  return inner.volume < outer.volume && room.holds(inner.lower) && room.holds(inner.upper);
}

}  // namespace

void nest_pieces(const Draft& draft, Pieces& pieces) {
  std::vector<Piece>& list = pieces.list;
  std::vector<int> largest_first(list.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::erase_if(largest_first, [&](int piece) { return !list[piece].closed; });
  if (list.size() == 1 || largest_first.empty()) return;
  std::sort(largest_first.begin(), largest_first.end(),
            [&](int a, int b) { return std::pair(-list[a].volume, a) < std::pair(-list[b].volume, b); });

  const Members members(pieces);
  const PointTree starts = ray_starts(draft, pieces, members);
  std::vector<char> inside(list.size() * rays_per_piece);
  std::vector<int> candidates;
  for (const int number : largest_first) {
    Piece& outer = list[number];
    outer.cavity = outer.enclosing >= 0 && !list[outer.enclosing].cavity;
    candidates.clear();
    starts.search({outer.lower, outer.upper}, [&](const PointTree::Entry& ray) {
      const int piece = ray.label / rays_per_piece;
      if (!fits_in(list[piece], outer)) return true;
      candidates.push_back(piece);
      std::fill_n(&inside[piece * rays_per_piece], rays_per_piece, 0);
      return true;
    });
    if (candidates.empty()) continue;

    for (const int t : members.of(number)) {
      const Corners corners = draft.corners(draft.triangles[t]);
      Bounds shadow = bounds_of(corners);
      shadow.lower[0] = outer.lower[0];
      starts.search(shadow, [&](const PointTree::Entry& ray) {
        if (ray_crosses(ray.point, corners)) inside[ray.label] ^= 1;
        return true;
      });
    }
    for (const int piece : candidates) {
      const char* votes = &inside[piece * rays_per_piece];
      if (2 * std::count(votes, votes + rays_per_piece, 1) > rays_per_piece) list[piece].enclosing = number;
    }
  }
  for (int t = 0; t < draft.size(); ++t) {
    if (list[pieces.of_triangle[t]].cavity) pieces.flipped[t] ^= 1;
  }
}

}  // namespace farfield::meshing
