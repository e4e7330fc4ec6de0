// What a Mesh makes of the triangles that it is given.
#include <cmath>
#include <numbers>
#include <random>

#include "meshes.hpp"

namespace farfield::testing {
namespace {

Mesh unit_box(const Point& centre, double size = 1) { return shapes::box({size, size, size}, 48, centre); }

/// Each triangle with vertices of its own, each moved by up to `noise`.
Soup torn_apart(const Mesh& mesh, double noise) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter(-noise, noise);
  Soup soup;
  for (const Triangle& triangle : mesh.triangles()) {
    const auto first = static_cast<int>(soup.vertices.size());
    soup.triangles.push_back({first, first + 1, first + 2});
    for (const int v : triangle) {
      for (double& x : soup.vertices.emplace_back(mesh.vertices()[v])) x += jitter(random);
    }
  }
  return soup;
}

bool points_away_from_origin(const Mesh& mesh, int t) {
  const Point &c = mesh.centroids()[t], &n = mesh.normals()[t];
  return c[0] * n[0] + c[1] * n[1] + c[2] * n[2] > 0;
}

TEST_CASE("the shapes have their counts, areas and volumes, and need no repair") {
  const Mesh sphere = shapes::sphere(2, 1900), box = shapes::box({1, 2, 3}, 300, {5, 0, 0}, 3, true);
  const Mesh plate = shapes::plate({2, 1}, 100, {}, 2);
  CHECK(sphere.size() == 2000);
  CHECK(sphere.report().volume == doctest::Approx(32 * std::numbers::pi / 3).epsilon(0.01));
  CHECK(box.report().volume == doctest::Approx(6));
  CHECK(box.report().lower == Point{4.5, -1, -1.5});
  CHECK(box.groups()[1].name == "right");
  CHECK(box.normals()[box.groups()[1].triangles[0]] == Point{1, 0, 0});
  CHECK(plate.size() == 100);
  CHECK(plate.report().area == doctest::Approx(2));
  CHECK(plate.normals()[0] == Point{0, 0, 1});
  for (const Mesh& mesh : {sphere, box, plate}) CHECK(repairs_of(mesh).empty());
}

TEST_CASE("repeats, flat triangles, stray vertices and wrong windings leave the clean mesh, in its order") {
  const Mesh clean = shapes::sphere(1, 80);
  Soup soup = torn_apart(clean, 0);
  for (int t = 0; t < 80; t += 2) std::swap(soup.triangles[t][1], soup.triangles[t][2]);
  soup.vertices.push_back({7, 7, 7});
  soup.triangles.insert(soup.triangles.begin() + 1, {{1, 0, 2}, {0, 0, 1}});
  const Mesh mesh(soup.vertices, soup.triangles, {{"a", {81, 2, 1}}, {"b", {3}}, {"a", {3}}});
  CHECK(mesh.centroids() == clean.centroids());
  CHECK(mesh.normals() == clean.normals());
  CHECK(repairs_of(mesh) ==
        "merged_vertices 198 unused_vertices 1 degenerate_triangles 1 duplicate_triangles 1 "
        "flipped_triangles 40 ");
  CHECK(mesh.groups()[0].triangles == std::vector{0, 1, 79});
  CHECK(mesh.origins()[79] == 81);
}

TEST_CASE("seams that differ by rounding close, at any size and place") {
  for (const auto& [radius, x] : {std::pair{1e-9, 0.0}, {1e3, 0.0}, {1.0, 1e6}, {1e-30, 0.0}, {1e30, 0.0}}) {
    const Mesh mesh = torn_apart(shapes::sphere(radius, 80, {x, 0, 0}), 1e-7 * radius).mesh();
    CHECK(mesh.vertices().size() == 42);
    CHECK(mesh.report().volume / std::pow(radius, 3) ==
          doctest::Approx(shapes::sphere(1, 80).report().volume));
  }
}

TEST_CASE("thin gaps, graded sizes and slivers are kept") {
  const Mesh plate = shapes::plate({1, 1}, 200, {}, 5);
  CHECK(plate.report().longest_edge > 1000 * plate.report().shortest_edge);
  for (const Point& offset : {Point{0, 0, 1e-3}, {0, 0, 1e-9}, {1.001, 0, 0}}) {
    const Mesh pair = join(std::array{plate, plate.moved(offset)}).moved({1e4, 0, 0});
    CHECK(pair.report().components == 2);
    CHECK(repairs_of(pair).empty());
  }
  const Mesh foil = shapes::box({1, 1, 1e-9}, 12);
  CHECK(foil.report().closed);
  CHECK(foil.report().slivers == 8);
}

TEST_CASE("the slit that flat triangles leave in a closed mesh is closed") {
  Soup soup = tetrahedron();
  soup.vertices.insert(soup.vertices.end(), {{0.25, 0, 0}, {0.5, 0, 0}});
  soup.triangles[1] = {0, 4, 3};
  soup.triangles.insert(soup.triangles.end(), {{4, 5, 3}, {5, 1, 3}, {0, 5, 4}, {0, 1, 5}});
  const Mesh mesh(soup.vertices, soup.triangles, {{"base", {0}}});
  CHECK(mesh.report().volume == doctest::Approx(1.0 / 6));
  CHECK(repairs_of(mesh) == "degenerate_triangles 2 split_triangles 2 ");
  CHECK(mesh.groups()[0].triangles == std::vector{0, 1, 2});
}

TEST_CASE("a piece inside an odd number of others is a cavity, in any order") {
  const Mesh mesh = join(std::array{shapes::sphere(2, 80), unit_box({}, 0.5), shapes::sphere(4, 20),
                                    shapes::plate({0.1, 0.1}, 2), unit_box({2.9, 2.9, 2.9}, 0.1)});
  std::vector<int> enclosing;
  for (const Piece& piece : mesh.pieces()) enclosing.push_back(piece.enclosing);
  CHECK(enclosing == std::vector{2, 0, -1, 1, -1});
  CHECK(mesh.report().cavities == 1);
  for (int t = 0; t < 148; ++t) CHECK(points_away_from_origin(mesh, t) == (mesh.piece_of()[t] != 0));
}

TEST_CASE("each of many bubbles is a cavity") {
  Soup soup;
  const Soup bubble = tetrahedron();
  for (int i = 0; i < 343; ++i) {
    const std::array cell = {i % 7, i / 7 % 7, i / 49};
    for (const auto& [x, y, z] : bubble.vertices)
      soup.vertices.push_back({x + 2 * cell[0], y + 2 * cell[1], z + 2 * cell[2]});
    for (const auto& [a, b, c] : bubble.triangles)
      soup.triangles.push_back({4 * i + a, 4 * i + b, 4 * i + c});
  }
  CHECK(join(std::array{soup.mesh(), unit_box({7, 7, 7}, 16)}).report().cavities == 343);
}

TEST_CASE("bodies that touch or overlap stay closed, and neither is a cavity") {
  for (const auto& [centre, assembly] :
       {std::pair{Point{1, 1, 1}, 0}, {{1, 1, 0}, 0}, {{0.3, 0.1, 0.1}, 1}}) {
    const Mesh mesh = join(std::array{unit_box({}), unit_box(centre)});
    CHECK(mesh.report().closed);
    CHECK(mesh.report().volume == doctest::Approx(2));
    CHECK(mesh.pieces().at(1).assembly == assembly);
  }
}

TEST_CASE("bodies that share a wall make one piece, which says where its sheets meet") {
  const Mesh mesh = join(std::array{unit_box({}).named("a"), unit_box({1, 0, 0}).named("b")});
  CHECK(mesh.report().components == 1);
  CHECK(mesh.report().junction_edges == 8);
  CHECK(mesh.groups()[1].triangles.size() == 48);
  CHECK(repairs_of(mesh) == "merged_vertices 9 duplicate_triangles 8 ");
  check_throws([&] { mesh.require_closed("a flow"); }, "non-manifold edge, the edge from (0.5, ");
}

TEST_CASE("an open sheet keeps the winding of most of its area") {
  const Mesh mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {9, 9, 0}, {-1, 0, 0}},
                  {{0, 1, 2}, {0, 2, 4}, {1, 2, 3}});
  for (const Point& normal : mesh.normals()) CHECK(normal[2] == -1);
}

TEST_CASE("a Moebius strip is left as it is") {
  Soup soup;
  for (int i = 0; i < 5; ++i) {
    const double angle = 0.8 * std::numbers::pi * i;
    soup.vertices.push_back({std::cos(angle), std::sin(angle), std::sin(2 * angle)});
    soup.triangles.push_back({i, (i + 1) % 5, (i + 2) % 5});
  }
  CHECK_FALSE(soup.mesh().report().orientable);
  CHECK(soup.mesh().triangles() == soup.triangles);
}

TEST_CASE("a rotation follows the right-hand rule") {
  CHECK(shapes::plate({1, 1}, 2).rotated({0, 3, 0}, std::numbers::pi / 2).normals()[0][0] ==
        doctest::Approx(1));
}

TEST_CASE("a hole and bad arguments are refused, with where they are") {
  Soup soup = tetrahedron();
  soup.triangles.pop_back();
  check_throws([&] { soup.mesh().require_closed("a flow"); },
               "a flow needs a closed surface, but the mesh has a hole around (0.5, 0.5, 0.5)");
  check_throws([&] { Mesh(soup.vertices, {}); }, "no triangles");
  check_throws([&] { Mesh(soup.vertices, {{0, 1, 1}}); }, "has an area");
  check_throws([&] { Mesh(soup.vertices, {{0, 1, 2}, {0, 1, 4}}); }, "triangles[1] names vertex 4");
  check_throws([&] { Mesh(soup.vertices, soup.triangles, {{"lid", {3}}}); }, "\"lid\" names triangle 3");
  check_throws([&] { return soup.mesh().named("*"); }, "needs a name");
  check_throws([&] { return soup.mesh().scaled(-1); }, "factor must be positive");
  check_throws([] { return shapes::sphere(1, 0); }, "elements");
  check_throws([] { return shapes::box({1, 1, 1}, 12, {}, 0.5); }, "grading");
  soup.vertices[2][1] = std::nan("");
  check_throws([&] { return soup.mesh(); }, "vertices[2] is NaN");
}

}  // namespace
}  // namespace farfield::testing
