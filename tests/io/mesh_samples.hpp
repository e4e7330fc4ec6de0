// One body in every format: a pyramid of height 3 on the unit square, which is one face where it can be.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace farfield::testing {

struct MeshSample {
  std::string name;
  std::string contents;
  std::string groups = {};  ///< Each name and its count of triangles.
};

template <class T>
std::string bytes_of(const std::vector<double>& values, std::endian order = std::endian::little) {
  std::string bytes;
  for (const double value : values) {
    auto one = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
    if (order != std::endian::native) std::reverse(one.begin(), one.end());
    bytes.append(one.begin(), one.end());
  }
  return bytes;
}

inline const std::vector<double> pyramid = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 3};
inline const std::string pyramid_rows = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 3\n";
inline const std::string pyramid_faces = "4 0 3 2 1\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";
inline const std::vector<double> pyramid_cells = {4, 0, 3, 2, 1, 3, 0, 1, 4, 3, 1,
                                                  2, 4, 3, 2, 3, 4, 3, 3, 0, 4};

inline std::vector<MeshSample> stl_samples() {
  std::string text = "solid the base\n",
              binary = std::string("solid, though binary").append(60, ' ') + bytes_of<int>({6});
  for (const std::string face : {"032", "021", "014", "124", "234", "304"}) {
    if (face == "014") text += "endsolid\nSOLID sides\n";
    text += " facet normal nan 0 0\n  outer loop\n";
    binary += bytes_of<float>({0, 0, 0});
    for (const char corner : face) {
      const int v = corner - '0';
      text += "   vertex " + pyramid_rows.substr(6 * v, 6);
      binary += bytes_of<float>({pyramid[3 * v], pyramid[3 * v + 1], pyramid[3 * v + 2]});
    }
    text += "  endloop\n endfacet\n";
    binary.append(2, '\0');
  }
  return {{"text.stl", text + "endsolid sides\n", "the base 2, sides 4, "}, {"binary.stl", binary}};
}

inline std::vector<MeshSample> gmsh_samples() {
  const auto ints = [](const std::vector<double>& values) { return bytes_of<int>(values); };
  const auto sizes = [](const std::vector<double>& values) { return bytes_of<std::uint64_t>(values); };
  const std::string names = "$PhysicalNames\n2\n2 1 \"the \"base\"\"\n3 2 \"body\"\n$EndPhysicalNames\n";
  const std::string groups = "the \"base\" 2, 2 4, ", mark = ints({1}) + "\n$EndMeshFormat\n" + names;
  const std::string start_2 =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + names +
      "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n50 0 0 3\n$EndNodes\n$Elements\n";
  std::string binary_2 = "$MeshFormat\n2.2 1 8\n" + mark + "$Nodes\n5\n";
  for (int v = 0; v < 5; ++v) binary_2 += ints({v + 1.0}) + bytes_of<double>(pyramid).substr(24 * v, 24);
  binary_2 += "\n$EndNodes\n$Elements\n5\n" + ints({3, 1, 1, 1, 1, 1, 4, 3, 2}) +
              ints({2, 4, 1, 2, 2, 1, 2, 5, 3, 2, 2, 3, 5, 4, 2, 3, 4, 5, 5, 2, 4, 1, 5}) +
              "\n$EndElements\n";
  const std::string box = bytes_of<double>({0, 0, 0, 1, 1, 3});
  return {
      {"text2.msh",
       start_2 + "7\n1 15 2 0 1 1\n2 7 2 2 1 1 2 3 4 50\n3 3 2 1 1 1 4 3 2\n4 9 2 2 2 1 2 50 1 2 50\n" +
           "5 2 2 2 2 2 3 50\n6 2 2 2 2 3 4 50\n7 2 2 2 2 4 1 50\n$EndElements\n",
       groups},
      {"solid.msh", start_2 + "2\n1 4 2 2 1 1 2 3 50\n2 4 2 2 1 1 3 4 50\n$EndElements\n", "body 6, "},
      {"binary2.msh", binary_2, groups},
      {"text4.msh",
       "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n" + names +
           "$Entities\n1 0 2 0\n1 0 0 3 0\n1 0 0 0 1 1 0 1 1 0\n2 0 0 0 1 1 3 1 -2 1 7\n$EndEntities\n" +
           "$Nodes\n2 5 1 5\n0 1 0 1\n5\n0 0 3\n2 1 1 4\n1\n2\n3\n4\n0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 "
           "0 1\n" +
           "$EndNodes\n$Elements\n2 5 1 5\n2 1 3 1\n1 1 4 3 2\n2 2 2 4\n2 1 2 5\n3 2 3 5\n4 3 4 5\n5 4 1 "
           "5\n" +
           "$EndElements\n$NodeData\n1\n\"u\"\n$EndNodeData\n",
       groups},
      {"binary4.msh",
       "$MeshFormat\n4.1 1 8\n" + mark + "$Entities\n" + sizes({0, 0, 0, 1}) + ints({1}) + box + sizes({1}) +
           ints({2}) + sizes({0}) + "\n$EndEntities\n$Nodes\n" + sizes({1, 5, 1, 5}) + ints({3, 1, 0}) +
           sizes({5, 1, 2, 3, 4, 5}) + bytes_of<double>(pyramid) + "\n$EndNodes\n$Elements\n" +
           sizes({1, 1, 1, 1}) + ints({3, 1, 7}) + sizes({1, 1, 1, 2, 3, 4, 5}) + "\n$EndElements\n",
       "body 6, "}};
}

inline std::vector<MeshSample> mesh_samples() {
  constexpr std::endian big = std::endian::big;
  const std::string ply =
      " 1.0\ncomment a pyramid\nelement vertex 5\nproperty float x\nproperty float y\n"
      "property float z\nelement face 5\nproperty list uchar uchar vertex_indices\nend_header\n";
  const std::string vtk = "# vtk DataFile Version 4.2\n\n";
  std::vector<MeshSample> samples = {
      {"a.obj",
       "# a pyramid\nmtllib a.mtl\no base\nv 0 0 0\nv 1 0 0 1 1 1\nv 1 1 0\nv 0 1 0\nvn 0 0 1\nf -4//1 -1//1 "
       "\\\n"
       "-2//1 -3//1\ng sides all\nf 1/1 2/1 5/1\nv 0 0 3\nf 2 3 5 # a side\nf 3 4 5\ng all\nf 4 1 5",
       "base 2, sides 3, all 4, "},
      {"a.off", "OFF\n# a pyramid\n5 5 0\n" + pyramid_rows + pyramid_faces},
      {"text.ply", "ply\nformat ascii" + ply + pyramid_rows + pyramid_faces},
      {"big.ply",
       "ply\nformat binary_big_endian" + ply + bytes_of<float>(pyramid, big) + bytes_of<char>(pyramid_cells)},
      {"text.vtk", vtk + "ASCII\nDATASET POLYDATA\nFIELD f 1\ntime 1 1 double\n0\nPOINTS 5 float\n" +
                       pyramid_rows + "METADATA\nINFORMATION 0\n\nPOLYGONS 5 21\n" + pyramid_faces +
                       "POINT_DATA 5\n"},
      {"offsets.vtk", vtk + "ASCII\nDATASET POLYDATA\nPOINTS 5 float\n" + pyramid_rows +
                          "TRIANGLE_STRIPS 3 10\nOFFSETS vtktypeint64\n0 4 10\nCONNECTIVITY vtktypeint64\n" +
                          "1 2 4 3 2 3 1 0 4 3\n"},
      {"binary.vtk", vtk + "BINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS 5 double\n" +
                         bytes_of<double>(pyramid, big) + "\nCELLS 5 21\n" +
                         bytes_of<int>(pyramid_cells, big) + "\nCELL_TYPES 5\n" +
                         bytes_of<int>({9, 5, 5, 7, 5}, big) + "\n"},
      {"a.face",
       "# faces\n#faces #sphere density probe_r\n6 1 1.00 1.50\n1 4 3 1 1\n1 3 2 1 1\n1 2 5 1 1\n"
       "2 3 5 1 1\n3 4 5 1 1\n4 1 5 1 1\n"},
      {"a.vert", "# vertices\n5\n" + pyramid_rows}};
  for (const auto& more : {stl_samples(), gmsh_samples()})
    samples.insert(samples.end(), more.begin(), more.end());
  return samples;
}

}  // namespace farfield::testing
