#include <algorithm>
#include <cmath>
#include <numbers>

#include "bem_geometry.hpp"
#include "farfield/particles.hpp"

namespace farfield::command {
namespace {

// More would be a slip of the keyboard, and would fill the memory before anything could say so.
constexpr double most_points = 1e8;

std::size_t checked_count(const Job& shape, double count, int least) {
  if (count < least || count != std::floor(count) || count > most_points)
    shape.refuse(R"("count" must give from )" + std::to_string(least) +
                 " to 100000000 points, in whole numbers");
  return static_cast<std::size_t>(count);
}

PointSet line_in(const Job& shape) {
  shape.allow_only({"shape", "from", "to", "count"});
  const Point from = shape.needed(&Job::numbers<3>, "from");
  const Point to = shape.needed(&Job::numbers<3>, "to");
  std::vector<Point> points(checked_count(shape, shape.needed(&Job::number, "count"), 2));
  for (std::size_t index = 0; index < points.size(); ++index) {
    const double share = static_cast<double>(index) / static_cast<double>(points.size() - 1);
    for (int axis = 0; axis < 3; ++axis) points[index][axis] = std::lerp(from[axis], to[axis], share);
  }
  return {points, "on a line"};
}

/// x runs fastest.
PointSet grid_in(const Job& shape) {
  shape.allow_only({"shape", "from", "to", "count"});
  const Point from = shape.needed(&Job::numbers<3>, "from");
  const Point to = shape.needed(&Job::numbers<3>, "to");
  const Point counts = shape.needed(&Job::numbers<3>, "count");
  PointSet grid{{}, "in a grid"};
  for (int axis = 0; axis < 3; ++axis) {
    const bool flat = checked_count(shape, counts[axis], 1) == 1;
    if (flat != (from[axis] == to[axis])) {
      shape.refuse(std::string("along ") + "xyz"[axis] +
                   R"(, "count" must be 1 if "from" and "to" are equal, and otherwise more)");
    }
    grid.steps[axis] = flat ? 0 : (to[axis] - from[axis]) / (counts[axis] - 1);
  }
  grid.points.resize(checked_count(shape, counts[0] * counts[1] * counts[2], 1));
  for (std::size_t index = 0; index < grid.points.size(); ++index) {
    for (std::size_t axis = 0, rest = index; axis < 3; ++axis) {
      const auto count = static_cast<std::size_t>(counts[axis]);
      const double share = static_cast<double>(rest % count) / std::max(counts[axis] - 1, 1.0);
      grid.points[index][axis] = std::lerp(from[axis], to[axis], share);
      rest /= count;
    }
  }
  return grid;
}

PointSet circle_in(const Job& shape) {
  shape.allow_only({"shape", "centre", "radius", "plane", "count"});
  const std::string plane =
      shape.has("plane") ? shape.choice("plane", {"xy", "yx", "xz", "zx", "yz", "zy"}) : "xy";
  const double radius = shape.number("radius").value_or(1);
  if (radius <= 0) shape.refuse(R"("radius" must be positive)");
  std::vector points(checked_count(shape, shape.number("count").value_or(360), 1),
                     shape.numbers<3>("centre").value_or(Point{}));
  for (std::size_t index = 0; index < points.size(); ++index) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(points.size());
    points[index][plane[0] - 'x'] += radius * std::cos(angle);
    points[index][plane[1] - 'x'] += radius * std::sin(angle);
  }
  return {points, "on a circle in the " + plane + " plane"};
}

PointSet points_in_file(const std::filesystem::path& file, int threads) {
  const std::vector<double> numbers = read_particles(file, threads).positions;
  PointSet set{{}, "from " + file.string(), file};
  for (std::size_t at = 0; at < numbers.size(); at += 3)
    set.points.push_back({numbers[at], numbers[at + 1], numbers[at + 2]});
  return set;
}

}  // namespace

bool PointSet::is_plane() const { return std::ranges::count(steps, 0) == 1; }

Mesh PointSet::pixels() const {
  const auto flat = std::ranges::find(steps, 0) - steps.begin();
  std::vector<Point> vertices;
  std::vector<Triangle> triangles;
  for (const Point& point : points) {
    const int first = static_cast<int>(vertices.size());
    for (int corner = 0; corner < 4; ++corner) {
      // From whole steps, so that neighbours share their corners to the bit.
      Point& vertex = vertices.emplace_back(point);
      for (const int side : {0, 1}) {
        const auto axis = (flat + 1 + side) % 3;
        const double line = std::round((point[axis] - points[0][axis]) / steps[axis]) + (corner >> side & 1);
        vertex[axis] = points[0][axis] + (line - 0.5) * steps[axis];
      }
    }
    triangles.insert(triangles.end(), {{first, first + 1, first + 3}, {first, first + 3, first + 2}});
  }
  return {vertices, triangles};
}

std::optional<PointSet> read_point_set(const Job& job, const std::string& key, int threads) {
  if (!job.has(key)) return {};
  if (const std::optional<Job> shape = job.section(key)) {
    const std::string name = shape->choice("shape", {"line", "grid", "circle"});
    return (name == "line" ? line_in : name == "grid" ? grid_in : circle_in)(*shape);
  }
  if (!job.has_list(key)) return points_in_file(job.needed(&Job::path, key), threads);
  PointSet listed{{}, "listed in the job"};
  const std::vector<Job> items = job.each(key);
  for (const Job& item : items[0].has_list(key) ? items : std::vector{job})
    listed.points.push_back(item.needed(&Job::numbers<3>, key));
  return listed;
}

}  // namespace farfield::command
