#include <numbers>

#include "bem_geometry.hpp"

namespace farfield::command {
namespace {

void add_repairs(MeshRepairs& total, const Mesh& mesh) {
  using R = MeshRepairs;
  for (const auto kind : {&R::merged_vertices, &R::unused_vertices, &R::degenerate_triangles,
                          &R::duplicate_triangles, &R::split_triangles, &R::flipped_triangles})
    total.*kind += mesh.report().repairs.*kind;
}

/// One number for all the axes, or one for each.
template <std::size_t axes>
std::array<double, axes> lengths_in(const Job& job, const std::string& key) {
  if (job.has_list(key)) return job.numbers<axes>(key).value_or(std::array<double, axes>{});
  std::array<double, axes> lengths{};
  lengths.fill(job.number(key).value_or(1));
  return lengths;
}

void allow_in_part(const Job& part, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"scale", "rotation", "offset", "name"});
  part.allow_only(keys);
}

Mesh shape_in(const Job& part, const std::string& shape) {
  const std::size_t elements = part.count("elements").value_or(2000);
  const Point centre = part.numbers<3>("centre").value_or(Point{});
  const double grading = part.number("grading").value_or(1);
  if (shape == "sphere") {
    allow_in_part(part, {"shape", "radius", "elements", "centre"});
    return shapes::sphere(part.number("radius").value_or(1), elements, centre);
  }
  if (shape == "dome") {
    allow_in_part(part, {"shape", "radius", "thickness", "elements", "centre"});
    const double radius = part.number("radius").value_or(1);
    return shapes::dome(radius, part.number("thickness").value_or(radius / 10), elements, centre);
  }
  if (shape == "plate") {
    allow_in_part(part, {"shape", "size", "elements", "centre", "grading"});
    return shapes::plate(lengths_in<2>(part, "size"), elements, centre, grading);
  }
  allow_in_part(part, {"shape", "size", "elements", "centre", "grading", "faces"});
  return shapes::box(lengths_in<3>(part, "size"), elements, centre, grading,
                     part.flag("faces").value_or(false));
}

Mesh placed(Mesh mesh, const Job& part) {
  if (part.has("scale")) mesh = mesh.stretched(lengths_in<3>(part, "scale"));
  if (part.has("rotation")) {
    const Job rotation = part.object("rotation", R"({"axis": [0, 0, 1], "degrees": 90})");
    rotation.allow_only({"axis", "degrees"});
    mesh = mesh.rotated(rotation.needed(&Job::numbers<3>, "axis"),
                        rotation.needed(&Job::number, "degrees") * std::numbers::pi / 180);
  }
  if (const auto offset = part.numbers<3>("offset")) mesh = mesh.moved(*offset);
  if (const auto name = part.text("name")) mesh = mesh.named(*name);
  return mesh;
}

}  // namespace

Scene read_scene(const Job& job) {
  if (!job.has("mesh"))
    job.refuse(R"(the key "mesh" is missing; add one such as "mesh": "part.stl" or {"shape": "sphere"})");
  MeshRepairs repairs;
  std::vector<Mesh> meshes;
  std::vector<std::string> parts;
  std::vector<std::filesystem::path> files;
  for (const Job& entry : job.each("mesh")) {
    const std::optional<Job> section = entry.section("mesh");
    const Job part = section.value_or(Job());
    if (part.has("shape")) {
      parts.push_back(part.choice("shape", {"sphere", "box", "plate", "dome"}));
      meshes.push_back(shape_in(part, parts.back()));
    } else {
      allow_in_part(part, {"path", "shape"});
      if (section && !part.has("path")) part.refuse(R"(give a "path" or a "shape")");
      files.push_back(section ? part.needed(&Job::path, "path") : entry.needed(&Job::path, "mesh"));
      parts.push_back(files.back().string());
      meshes.push_back(read_mesh(files.back()));
    }
    if (const auto name = part.text("name")) parts.back() += ", as \"" + *name + '"';
    add_repairs(repairs, meshes.back());
    meshes.back() = placed(meshes.back(), part);
  }
  Mesh mesh = meshes.size() > 1 ? join(meshes) : meshes[0];
  if (meshes.size() > 1) add_repairs(repairs, mesh);
  if (job.has("scale")) mesh = mesh.stretched(lengths_in<3>(job, "scale"));
  return {mesh, repairs, parts, files};
}

}  // namespace farfield::command
