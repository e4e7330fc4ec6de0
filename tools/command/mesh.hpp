// `farfield mesh`: reads a surface, says what it is like and what was repaired, and saves it for ParaView.
#pragma once

#include "common.hpp"
#include "farfield/mesh.hpp"
#include "report.hpp"

namespace farfield::command {

struct MeshFlags {
  std::optional<double> scale;
  std::optional<std::string> output;
};

/// Adds the lines for people, from "triangles" to "repaired". Returns the same facts for `--json`. A mesh
/// that was put together from others does not know all the repairs that were `made`.
JsonObject report_mesh(const Mesh& mesh, const MeshRepairs& made, Report& report);

ExitStatus run_mesh(const std::string& file, const MeshFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
