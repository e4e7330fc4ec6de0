// Picks the reader for a mesh file. The contents decide where they can, since a pipe has no extension.
#include <cmath>
#include <stdexcept>

#include "fmm/io/input_file.hpp"
#include "fmm/io/mesh/formats.hpp"
#include "fmm/io/mesh/scanner.hpp"
#include "fmm/io/text.hpp"

namespace farfield {
namespace io {
namespace {

namespace fs = std::filesystem;

// A binary file of any of the formats says so, or has a zero byte, within this many.
constexpr std::size_t head_bytes = 1024;

template <class Action>
auto naming_file(const fs::path& path, const Action& action) {
  try {
    return action();
  } catch (const std::invalid_argument& problem) {
    refuse(path.string() + ": " + problem.what());
  }
}

/// The usual extension of the format that the file starts like; empty if there is none.
std::string extension_by_contents(std::string_view start) {
  Scanner in(without_byte_order_mark(start), Scanner::Mode::lines);
  if (lower_case(in.rest().substr(0, head_bytes)).find("# vtk datafile") != std::string::npos) return ".vtk";
  in.next_line();
  const std::string first = lower_case(in.word().substr(0, head_bytes));
  if (is_one_of(first, "$meshformat $comments $nod")) return ".msh";
  if (first == "ply") return ".ply";
  if (first == "solid") return ".stl";
  if (is_one_of(first, "off coff noff cnoff stoff")) return ".off";
  if (is_one_of(first, "v o g mtllib")) return ".obj";
  return {};
}

/// Returns whether it was STL.
bool read_one_file(const fs::path& path, MeshParts& parts) {
  InputFile file(path);
  if (file.start().empty()) refuse("is empty");
  const std::string head = lower_case(file.start().substr(0, head_bytes));
  const bool has_zero = head.find('\0') != std::string::npos;
  const std::string own = lower_case(path.extension().string());
  std::string format = extension_by_contents(file.start());
  if (format.empty()) format = own;
  if (has_zero && (own.empty() || own == ".stl" || format == ".stl") && has_binary_stl_size(file.bytes())) {
    read_binary_stl(file.bytes(), parts);
    return true;
  }
  check_is_plain(file.start());
  if (head.starts_with("version https://git-lfs")) refuse("is a Git LFS pointer; run git lfs pull");
  if (!is_one_of(format, ".msh .ply .vtk .stl .obj .off")) {
    refuse(
        "is in no mesh format that is read: Gmsh (.msh), STL, OBJ, PLY, OFF, legacy VTK (.vtk) or MSMS "
        "(.vert and .face)");
  }
  const bool may_be_binary = has_zero || head.find("binary") != std::string::npos;
  const std::string_view contents = may_be_binary ? without_byte_order_mark(file.bytes()) : file.text();
  if (format == ".msh") read_gmsh(contents, parts);
  if (format == ".ply") read_ply(contents, parts);
  if (format == ".vtk") read_vtk(contents, parts);
  if (format == ".obj") read_obj(contents, parts);
  if (format == ".off") read_off(contents, parts);
  if (format == ".stl") (has_zero ? read_binary_stl : read_text_stl)(contents, parts);
  return format == ".stl";
}

void read_msms_pair(const fs::path& either, MeshParts& parts) {
  const bool upper = is_upper(either.extension().string().back());
  const auto read = [&](const char* extension, const auto& reader) {
    const fs::path path = fs::path(either).replace_extension(extension);
    naming_file(path, [&] {
      InputFile file(path);
      check_is_plain(file.start());
      reader(file.text(), parts);
    });
  };
  read(upper ? ".VERT" : ".vert", read_msms_vertices);
  read(upper ? ".FACE" : ".face", read_msms_faces);
}

}  // namespace
}  // namespace io

Mesh read_mesh(const std::filesystem::path& path, double scale) {
  if (scale <= 0 || !std::isfinite(scale)) io::refuse("scale must be positive and finite");
  io::MeshParts parts;
  const bool is_pair = io::is_one_of(io::lower_case(path.extension().string()), ".vert .face");
  if (is_pair) io::read_msms_pair(path, parts);
  return io::naming_file(path, [&] {
    const bool is_stl = !is_pair && io::read_one_file(path, parts);
    const Mesh mesh = std::move(parts).finish(scale);
    // Text STL must name its solid. One name over several bodies is the exporter's, and would make them one.
    const bool names_the_file = is_stl && mesh.groups().size() == 1 && mesh.pieces().size() > 1 &&
                                mesh.groups()[0].triangles.size() == mesh.size();
    return names_the_file ? mesh.grouped({}) : mesh;
  });
}

}  // namespace farfield
