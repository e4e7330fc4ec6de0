// Reading meshes, whole and damaged, and writing VTU.
#include <random>

#include "mesh_samples.hpp"
#include "meshes.hpp"

namespace farfield::testing {
namespace {

struct MeshFolder : ScratchFolder {
  std::vector<MeshSample> samples = mesh_samples();

  MeshFolder() {
    for (const MeshSample& sample : samples) write(sample.name, sample.contents);
  }

  /// Reads the sample with its first `from` replaced.
  void check_damage(const std::string& name, const std::string& from, const std::string& to,
                    const char* phrase) const {
    const std::string whole = read(name);
    write(name, std::string(whole).replace(whole.find(from), from.size(), to));
    check_throws([&] { return read_mesh(*this / name); }, (name + ": " + phrase).c_str());
    write(name, whole);
  }
};

void check_is_pyramid(const Mesh& mesh, const MeshSample& sample) {
  std::string groups;
  for (const auto& [name, triangles] : mesh.groups())
    groups += name + " " + std::to_string(triangles.size()) + ", ";
  CHECK(groups == sample.groups);
  CHECK(mesh.size() == 6);
  CHECK(mesh.report().volume == doctest::Approx(8));
}

TEST_CASE("every format gives the same body, also without an extension and with other line ends") {
  const MeshFolder folder;
  for (const MeshSample& sample : folder.samples) {
    INFO(sample.name);
    check_is_pyramid(read_mesh(folder / sample.name, 2), sample);
    if (sample.name == "a.face" || sample.name == "a.vert") continue;
    std::string saved = sample.contents;
    if (saved.find('\0') == std::string::npos) {
      saved = "\xEF\xBB\xBF";
      for (const char c : sample.contents) saved += c == '\n' ? std::string("\r\n") : std::string(1, c);
    }
    folder.write("bare", saved);
    check_is_pyramid(read_mesh(folder / "bare", 2), sample);
  }
}

TEST_CASE("a concave face is divided within itself") {
  const ScratchFolder folder;
  const std::string ell = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 1 0 0\nv 2 0 0\nv 0.5 0.5 0\n";
  for (const auto& [face, area] : {std::pair{"f 1 2 3 4 5 6 7", 3.0}, {"f 7 8 4 5", 1.0}}) {
    folder.write("a.obj", ell + face);
    CHECK(read_mesh(folder / "a.obj").report().area == doctest::Approx(area));
  }
}

TEST_CASE("damage is refused with the file and the line") {
  const MeshFolder folder;
  folder.check_damage("a.obj", "f 3 4 5", "f 3 4 6", "line 15: a face names vertex 6");
  folder.check_damage("a.obj", "-4//1", "-5//1", "line 9: a face names vertex -5");
  folder.check_damage("a.obj", "v 1 1 0", "v 1 1", "line 6: the line ends before a vertex's z");
  folder.check_damage("a.obj", "v 1 1 0", "v 1,5 1 0",
                      "line 6: a vertex's x is \"1,5\", and the file does not use decimal commas");
  folder.check_damage("a.off", "5 5 0", "2000000000 5 0", "line 3: the count of vertices is 2000000000");
  folder.check_damage("a.off", "5 5 0", "5 4 0", "line 13: the header counts 4 faces");
  folder.check_damage("text.ply", "0 0 3", "0 nan 3", "line 15: a vertex's coordinate is \"nan\"");
  folder.check_damage("text.ply", "3 3 0 4\n", "", "line 19: the file ends before");
  folder.check_damage("text.vtk", "3 3 0 4", "3 3 0 5", "line 22: a face names vertex 5");
  folder.check_damage("text.stl", "endsolid sides\n", "", "line 45: the file ends before \"endsolid\"");
  folder.check_damage("binary.stl", "\6", "\7", "byte 84: the count of triangles is 7");
  folder.check_damage("binary.stl", "\6", "\5", "byte 84: the count of triangles is 5");
  folder.check_damage("text2.msh", "4 1 50", "4 1 49", "line 25: an element names node 49");
  folder.check_damage("text4.msh", "4.1", "4", "line 2: the version is \"4\"");
  folder.check_damage("a.face", "4 1 5 1 1\n", "", "line 8: the header counts 6 rows");
  check_throws([&] { return read_mesh(folder / "absent.face"); }, "absent.vert: cannot be read");
  check_throws([&] { return read_mesh(folder / "a.off", 0); }, "scale must be positive");
}

TEST_CASE("a mutated file is read or refused") {
  const MeshFolder folder;
  const std::array<std::string, 10> insertions = {"-",  "9999999999", "2147483647",       "1e308", " 0",
                                                  "\n", "#",          "\xFF\xFF\xFF\x7F", " ",     "7"};
  std::mt19937 random(1);
  for (const auto& [name, whole, groups] : folder.samples) {
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = whole;
      for (int edit = 0; edit <= trial % 3 && !bytes.empty(); ++edit) {
        const std::size_t at = random() % bytes.size(), kind = random() % 16;
        if (kind == 0) bytes.resize(at);
        if (kind >= 1 && kind < 3) bytes.erase(at, 1 + random() % 8);
        if (kind >= 3 && kind < 7) bytes.replace(at, random() % 5, insertions[random() % insertions.size()]);
        if (kind >= 7 && kind < 10) bytes[at] = static_cast<char>(random());
        if (kind >= 10) bytes[at] = static_cast<char>(random() % 8 + (bytes[at] < 8 ? 0 : '0'));
      }
      std::filesystem::remove(folder / name);  // Overwriting makes some file systems wait for the disk.
      folder.write(name, bytes);
      try {
        const Mesh mesh = read_mesh(folder / name);
        REQUIRE(mesh.report().area > 0);
      } catch (const std::invalid_argument& refusal) {
        REQUIRE(std::string_view(refusal.what()).starts_with((folder / "").string()));
      }
    }
    folder.write(name, whole);
  }
}

TEST_CASE("a VTU file keeps names as text, and a refused one leaves nothing") {
  const ScratchFolder folder;
  const Mesh mesh = tetrahedron().mesh().named("=<\"a\", \xE4>");
  const std::vector<std::complex<float>> values(4, {3, 4});
  check_throws([&] { write_vtu(folder / "a.vtu", mesh, {{{"u", values, 3}}}); }, "\"u\" has 4 numbers");
  check_throws([&] { write_vtu(folder / "a.vtu", mesh, {{{"u", values}, {"u_re", mesh.areas()}}}); }, "u_re");
  check_throws([&] { write_vtu(folder / "a.vtk", mesh); }, "must end in .vtu");
  CHECK(folder.entries() == 0);
  write_vtu(folder / "a.vtu", mesh, {{{"u", values}}});
  const std::string text = folder.read("a.vtu");
  CHECK(text.find("Name=\"=&lt;&quot;a&quot;, \xC3\xA4&gt;\"") != std::string::npos);
  // The count of 16 bytes, and 5 four times.
  CHECK(text.find("\"u_abs\" NumberOfTuples=\"4\" format=\"binary\">EAAAAAAAAAAAAKBAAACgQAAAoEAAAKBA<") !=
        std::string::npos);
}

}  // namespace
}  // namespace farfield::testing
