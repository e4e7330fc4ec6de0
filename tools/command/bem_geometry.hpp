// Where a boundary element job takes place: its mesh, and the points and directions of its results.
#pragma once

#include <optional>

#include "farfield/mesh.hpp"
#include "job.hpp"

namespace farfield::command {

/// The parts under a job's "mesh", placed and joined.
struct Scene {
  Mesh mesh;
  MeshRepairs repairs;             ///< Of the parts as well as of the whole.
  std::vector<std::string> parts;  ///< Each in words.
  std::vector<std::filesystem::path> files;
};

Scene read_scene(const Job& job);

struct PointSet {
  std::vector<Point> points;
  std::string source;  ///< In words.
  std::filesystem::path file = {};
  /// Of a grid: the step from one point to the next along each axis, or 0 where there is no next.
  Point steps = {};

  [[nodiscard]] bool is_plane() const;
  /// For a plane: a rectangle around each point. Triangle `t` lies at point `origins()[t] / 2`.
  [[nodiscard]] Mesh pixels() const;
};

/// A file, a list of points, a line, a grid or a circle. Nothing where the job lacks the key.
std::optional<PointSet> read_point_set(const Job& job, const std::string& key, int threads);

}  // namespace farfield::command
