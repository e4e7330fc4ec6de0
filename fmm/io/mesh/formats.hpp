// One reader for each mesh format. They take the whole file's contents, check every index, and leave it to
// the caller to put the file's name in front of an error.
#pragma once

#include <string_view>

#include "fmm/io/mesh/mesh_parts.hpp"

namespace farfield::io {

void read_gmsh(std::string_view contents, MeshParts& parts);
void read_ply(std::string_view contents, MeshParts& parts);
void read_vtk(std::string_view contents, MeshParts& parts);
void read_obj(std::string_view text, MeshParts& parts);
void read_off(std::string_view text, MeshParts& parts);
void read_text_stl(std::string_view text, MeshParts& parts);
void read_binary_stl(std::string_view bytes, MeshParts& parts);
void read_msms_vertices(std::string_view text, MeshParts& parts);
void read_msms_faces(std::string_view text, MeshParts& parts);

/// Whether the file is as long as its count of triangles says, whatever its header holds.
bool has_binary_stl_size(std::string_view bytes);

}  // namespace farfield::io
