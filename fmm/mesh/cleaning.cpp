// Removes what a mesh has twice or does not need. The first of equals stays, and the order is kept.
#include <bit>
#include <cstdint>

#include "fmm/mesh/buckets.hpp"
#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {
namespace {

// A triangle no higher than this, relative to its coordinates, has a normal that is all rounding error.
constexpr double flat_height = 4 * std::numeric_limits<double>::epsilon();

std::uint64_t hash_of(const Point& point) {
  std::uint64_t hash = 0;
  for (const double coordinate : point) {
    hash ^= std::bit_cast<std::uint64_t>(coordinate + 0.0);  // The sum turns -0 into 0.
    hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 29)) * 0x9E3779B97F4A7C15;
  }
  return hash >> 32;
}

bool is_flat(const Corners& p) {
  const Point a = p[1] - p[0], b = p[2] - p[1], c = p[0] - p[2];
  const Point twice_area = area_vector(p);
  const double noise = flat_height * std::max({magnitude(p[0]), magnitude(p[1]), magnitude(p[2])});
  return dot(twice_area, twice_area) <= noise * noise * std::max({dot(a, a), dot(b, b), dot(c, c)});
}

/// Returns how many were dropped.
template <class Predicate>
std::size_t drop_triangles_if(Draft& draft, const Predicate& drops) {
  const int before = draft.size();
  int kept = 0;
  for (int t = 0; t < before; ++t) {
    if (drops(t)) continue;
    draft.triangles[kept] = draft.triangles[t];
    draft.origins[kept++] = draft.origins[t];
  }
  draft.triangles.resize(kept);
  draft.origins.resize(kept);
  return before - kept;
}

void renumber_corners(Draft& draft, const std::vector<int>& new_index) {
  for (Triangle& triangle : draft.triangles) {
    for (int& vertex : triangle) vertex = new_index[vertex];
  }
}

}  // namespace

void merge_equal_vertices(Draft& draft) {
  std::vector<Point>& vertices = draft.vertices;
  std::vector<int> table(std::bit_ceil(2 * vertices.size()), -1);
  std::vector<int> new_index(vertices.size());
  const std::size_t mask = table.size() - 1;
  int kept = 0;
  for (std::size_t v = 0; v < vertices.size(); ++v) {
    std::size_t slot = hash_of(vertices[v]) & mask;
    while (table[slot] >= 0 && vertices[table[slot]] != vertices[v]) slot = (slot + 1) & mask;
    if (table[slot] < 0) {
      vertices[kept] = vertices[v];
      table[slot] = kept++;
    }
    new_index[v] = table[slot];
  }
  draft.repairs.merged_vertices += vertices.size() - kept;
  vertices.resize(kept);
  renumber_corners(draft, new_index);
}

void drop_degenerate_triangles(Draft& draft) {
  draft.repairs.degenerate_triangles += drop_triangles_if(draft, [&](int index) {
    const Triangle& t = draft.triangles[index];
    if (t[0] == t[1] || t[1] == t[2] || t[2] == t[0]) return true;
    if (!is_flat(draft.corners(t))) return false;
    draft.flat.push_back(t);
    return true;
  });
}

void drop_duplicate_triangles(Draft& draft) {
  const auto lowest = [&](int t) { return std::ranges::min(draft.triangles[t]); };
  const auto others_and_index = [&](int t) {
    const auto [a, b, c] = draft.triangles[t];
    return std::array{std::clamp(c, std::min(a, b), std::max(a, b)), std::max({a, b, c}), t};
  };
  std::vector<char> repeats(draft.size());
  for_each_bucket(draft.size(), draft.vertices.size(), lowest, others_and_index, [&](auto items) {
    for (std::size_t i = 1, first = 0; i < items.size(); ++i) {
      if (items[i][0] == items[first][0] && items[i][1] == items[first][1]) {
        repeats[items[i][2]] = 1;
        draft.copies.push_back({draft.origins[items[i][2]], draft.origins[items[first][2]]});
      } else {
        first = i;
      }
    }
  });
  draft.repairs.duplicate_triangles += drop_triangles_if(draft, [&](int t) { return repeats[t] != 0; });
}

void drop_unused_vertices(Draft& draft) {
  std::vector<int> new_index(draft.vertices.size(), -1);
  for (const Triangle& triangle : draft.triangles) {
    for (const int vertex : triangle) new_index[vertex] = 0;
  }
  int kept = 0;
  for (std::size_t v = 0; v < new_index.size(); ++v) {
    if (new_index[v] < 0) continue;
    draft.vertices[kept] = draft.vertices[v];
    new_index[v] = kept++;
  }
  draft.vertices.resize(kept);
  draft.vertices.shrink_to_fit();
  renumber_corners(draft, new_index);
}

}  // namespace farfield::meshing
