// Checks what a mesh is made from, takes it through the steps of repair.hpp, and holds the result.
#include "farfield/mesh.hpp"

#include <map>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "fmm/mesh/repair.hpp"

namespace farfield {
namespace meshing {
namespace {

// Areas are squared, so the fourth power of a length has to fit in a double.
constexpr double largest_coordinate = 1e60;
// Sides are numbered in an int, and the repair may add triangles.
constexpr std::size_t most_triangles = std::numeric_limits<int>::max() / 4;

void check_geometry(const std::vector<Point>& vertices, const std::vector<Triangle>& triangles) {
  if (triangles.empty()) throw std::invalid_argument("the mesh has no triangles");
  if (triangles.size() > most_triangles || vertices.size() > 3 * most_triangles) {
    throw std::invalid_argument("a mesh may have at most " + std::to_string(most_triangles) + " triangles");
  }
  for (std::size_t v = 0; v < vertices.size(); ++v) {
    for (const double x : vertices[v]) {
      if (std::abs(x) <= largest_coordinate) continue;
      const std::string problem = std::isnan(x) ? "is NaN"
                                  : std::isinf(x)
                                      ? "is infinite"
                                      : "has the coordinate " + text_of(x) + "; the limit is 1e60";
      throw std::invalid_argument("vertices[" + std::to_string(v) + "] " + problem);
    }
  }
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    for (const int vertex : triangles[t]) {
      if (vertex >= 0 && vertex < std::ssize(vertices)) continue;
      throw std::invalid_argument("triangles[" + std::to_string(t) + "] names vertex " +
                                  std::to_string(vertex) + ", but there are " +
                                  std::to_string(vertices.size()) + ", counted from 0");
    }
  }
}

void check_group(const Group& group, std::size_t triangles) {
  if (group.name.empty() || group.name == "*") {
    throw std::invalid_argument(
        "a group needs a name, other than \"*\", which stands for the other triangles");
  }
  for (const int t : group.triangles) {
    if (t >= 0 && static_cast<std::size_t>(t) < triangles) continue;
    throw std::invalid_argument("group \"" + group.name + "\" names triangle " + std::to_string(t) +
                                ", but there are " + std::to_string(triangles) + ", counted from 0");
  }
}

Edges clean(Draft& draft) {
  const auto drop_and_link = [&] {
    drop_degenerate_triangles(draft);
    drop_duplicate_triangles(draft);
    if (draft.triangles.empty()) throw std::invalid_argument("none of the mesh's triangles has an area");
    return find_edges(draft);
  };
  const std::size_t given_vertices = draft.vertices.size();
  merge_equal_vertices(draft);
  Edges edges = drop_and_link();
  if (stitch_seams(draft, edges)) edges = drop_and_link();
  if (close_slits(draft, edges)) edges = drop_and_link();
  drop_unused_vertices(draft);
  draft.repairs.unused_vertices = given_vertices - draft.repairs.merged_vertices - draft.vertices.size();
  return edges;
}

/// One group for each name, with each of its triangles once and in order.
std::vector<Group> united(const std::vector<Group>& given) {
  std::vector<Group> groups;
  std::map<std::string_view, std::size_t> by_name;
  for (const Group& group : given) {
    const auto [entry, is_new] = by_name.emplace(group.name, groups.size());
    if (is_new) groups.push_back({group.name, {}});
    std::vector<int>& triangles = groups[entry->second].triangles;
    triangles.insert(triangles.end(), group.triangles.begin(), group.triangles.end());
  }
  for (auto& [name, triangles] : groups) {
    if (!std::is_sorted(triangles.begin(), triangles.end())) std::sort(triangles.begin(), triangles.end());
    triangles.erase(std::unique(triangles.begin(), triangles.end()), triangles.end());
  }
  return groups;
}

/// Moves the groups to the repaired triangles. A triangle joins the groups of its dropped duplicates.
void renumber_groups(std::vector<Group>& groups, std::size_t given_triangles, const Draft& draft) {
  if (groups.empty()) return;
  std::vector<int> now(given_triangles, -1);
  for (int t = draft.size() - 1; t >= 0; --t) now[draft.origins[t]] = t;
  for (std::size_t i = draft.copies.size(); i-- > 0;) {
    if (const auto [dropped, kept] = draft.copies[i]; now[dropped] < 0) now[dropped] = now[kept];
  }
  for (Group& group : groups) {
    for (const int origin : std::exchange(group.triangles, {})) {
      const int first = now[origin];
      for (int t = first; t >= 0 && t < draft.size() && draft.origins[t] == draft.origins[first]; ++t) {
        group.triangles.push_back(t);
      }
    }
  }
}

}  // namespace
}  // namespace meshing

struct Mesh::State {
  std::vector<Point> vertices, centroids, normals;
  std::vector<Triangle> triangles;
  std::vector<double> areas;
  std::vector<int> origins, piece_of;
  std::vector<Group> groups;
  std::vector<Piece> pieces;
  MeshReport report;
  std::string opening;
};

Mesh::Mesh(std::vector<Point> vertices, std::vector<Triangle> triangles, std::vector<Group> groups) {
  using namespace meshing;
  const std::size_t given = triangles.size();
  check_geometry(vertices, triangles);
  for (const Group& group : groups) check_group(group, given);
  Draft draft{std::move(vertices), std::move(triangles), std::vector<int>(given), {}, {}, {}};
  std::iota(draft.origins.begin(), draft.origins.end(), 0);

  const Edges edges = clean(draft);
  Pieces pieces = find_pieces(draft, edges);
  nest_pieces(draft, pieces);

  const auto state = std::make_shared<State>();
  state->report = measure(draft, edges, pieces);
  state->opening = describe_opening(draft, edges, pieces);
  renumber_groups(groups, given, draft);
  state->groups = united(groups);
  state->centroids.reserve(draft.size());
  state->normals.reserve(draft.size());
  state->areas.reserve(draft.size());
  for (int t = 0; t < draft.size(); ++t) {
    Triangle& triangle = draft.triangles[t];
    if (pieces.flipped[t] != 0) std::swap(triangle[1], triangle[2]);
    const Corners p = draft.corners(triangle);
    const Point twice_area = area_vector(p);
    state->centroids.push_back(p[0] + (1.0 / 3) * ((p[1] - p[0]) + (p[2] - p[0])));
    state->normals.push_back(unit(twice_area));
    state->areas.push_back(length(twice_area) / 2);
  }
  state->vertices = std::move(draft.vertices);
  state->triangles = std::move(draft.triangles);
  state->origins = std::move(draft.origins);
  state->pieces = std::move(pieces.list);
  state->piece_of = std::move(pieces.of_triangle);
  state_ = state;
}

std::size_t Mesh::size() const { return state_->triangles.size(); }
const std::vector<Point>& Mesh::vertices() const { return state_->vertices; }
const std::vector<Triangle>& Mesh::triangles() const { return state_->triangles; }
const std::vector<Point>& Mesh::centroids() const { return state_->centroids; }
const std::vector<Point>& Mesh::normals() const { return state_->normals; }
const std::vector<double>& Mesh::areas() const { return state_->areas; }
const std::vector<int>& Mesh::origins() const { return state_->origins; }
const std::vector<Group>& Mesh::groups() const { return state_->groups; }
const std::vector<Piece>& Mesh::pieces() const { return state_->pieces; }
const std::vector<int>& Mesh::piece_of() const { return state_->piece_of; }
const MeshReport& Mesh::report() const { return state_->report; }
const std::string& Mesh::opening() const { return state_->opening; }

void Mesh::require_closed(std::string_view what_needs_it) const {
  if (report().closed) return;
  throw std::invalid_argument(std::string(what_needs_it) + " needs a closed surface, but " + opening());
}

Mesh Mesh::grouped(const std::vector<Group>& groups) const {
  for (const Group& group : groups) meshing::check_group(group, size());
  const auto state = std::make_shared<State>(*state_);
  state->groups = meshing::united(groups);
  Mesh copy = *this;
  copy.state_ = state;
  return copy;
}

Mesh Mesh::named(std::string name) const {
  Group all{std::move(name), std::vector<int>(size())};
  std::iota(all.triangles.begin(), all.triangles.end(), 0);
  return grouped({std::move(all)});
}

}  // namespace farfield
