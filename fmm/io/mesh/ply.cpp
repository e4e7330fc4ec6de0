// PLY, as text or in either byte order. Its header lists elements and their properties, of which this takes
// the vertices' x, y and z and the faces' list of corners.
#include <optional>

#include "fmm/io/mesh/formats.hpp"
#include "fmm/io/mesh/scanner.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

struct PlyProperty {
  enum Role { x, y, z, corners, unused } role = unused;
  ElementType type = double_type;
  std::optional<ElementType> count_type;  ///< Of a list.
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;

  [[nodiscard]] bool has(PlyProperty::Role role) const {
    return std::ranges::count(properties, role, &PlyProperty::role) > 0;
  }
};

ElementType ply_type(Scanner& in) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"i1", "char int8"},     {"u1", "uchar uint8"},   {"i2", "short int16"}, {"u2", "ushort uint16"},
      {"i4", "int int32"},     {"u4", "uint uint32"},   {"i8", "int64"},       {"u8", "uint64"},
      {"f4", "float float32"}, {"f8", "double float64"}};
  const std::string name = lower_case(in.word());
  for (const auto& [code, names] : spellings) {
    if (is_one_of(name, names)) return element_type(code);
  }
  in.refuse("a property has the unknown type " + excerpt(name));
}

PlyProperty read_property(Scanner& in, std::string_view element) {
  PlyProperty property;
  if (same_word(in.peek(), "list")) {
    in.word();
    property.count_type = ply_type(in);
  }
  property.type = ply_type(in);
  const std::string name = lower_case(in.word());
  if (element == "vertex" && !property.count_type && is_one_of(name, "x y z")) {
    property.role = static_cast<PlyProperty::Role>(name[0] - 'x');
  } else if (element == "face" && property.count_type && is_one_of(name, "vertex_indices vertex_index")) {
    property.role = PlyProperty::corners;
  }
  return property;
}

Scanner::Mode ply_mode(Scanner& in) {
  const std::string format = lower_case(in.word());
  if (format == "ascii") return Scanner::Mode::lines;
  if (format == "binary_little_endian") return Scanner::Mode::little_endian;
  if (format == "binary_big_endian") return Scanner::Mode::big_endian;
  in.refuse("the format is " + excerpt(format) + ", which PLY does not have");
}

/// Leaves the scanner at the data, in their mode.
std::vector<PlyElement> read_ply_header(Scanner& in) {
  std::vector<PlyElement> elements;
  std::optional<Scanner::Mode> mode;
  in.next_line();
  in.expect("ply");
  for (std::string keyword; keyword != "end_header";) {
    in.skip_line();
    if (!in.next_line()) in.refuse("the file ends before \"end_header\"; is it cut short?");
    keyword = lower_case(in.word());
    if (keyword == "format") mode = ply_mode(in);
    if (keyword == "element") {
      elements.push_back({lower_case(in.word()), 0, {}});
      elements.back().count = in.count("the element's count", 1);
    }
    if (keyword == "property") {
      if (elements.empty()) in.refuse("a property comes before any element");
      elements.back().properties.push_back(read_property(in, elements.back().name));
    }
  }
  if (!mode) in.refuse("the header has no \"format\" line");
  for (const PlyElement& element : elements) {
    const bool is_placed =
        element.has(PlyProperty::x) && element.has(PlyProperty::y) && element.has(PlyProperty::z);
    if (element.name == "vertex" && !is_placed) in.refuse("the vertices lack x, y or z");
    if (element.name == "tristrips") in.refuse("triangle strips are not read; save the mesh with faces");
  }
  in.skip_line();
  in.set_mode(*mode);
  return elements;
}

}  // namespace

void read_ply(std::string_view contents, MeshParts& parts) {
  Scanner in(contents, Scanner::Mode::lines);
  const std::vector<PlyElement> elements = read_ply_header(in);
  std::size_t vertices = 0;
  for (const PlyElement& element : elements) vertices += element.name == "vertex" ? element.count : 0;

  std::vector<int> corners;
  for (const auto& [name, count, properties] : elements) {
    const bool is_vertex = name == "vertex";
    for (std::size_t row = 0; row < count && !properties.empty(); ++row) {
      if (!in.binary()) in.next_line();
      Point point = {};
      for (const auto& [role, type, count_type] : properties) {
        const std::size_t size = count_type ? in.count("a list's length", 1, *count_type) : 1;
        if (role == PlyProperty::unused) {
          in.skip(size, "a property", type);
        } else if (role == PlyProperty::corners) {
          corners.resize(size);
          for (int& corner : corners) corner = in.vertex(vertices, 0, type);
          parts.add_face(corners);
        } else {
          point[role] = in.number("a vertex's coordinate", type);
        }
      }
      if (is_vertex) parts.vertices.push_back(point);
      if (!in.binary()) in.skip_line();  // MeshLab writes more than its header says.
    }
  }
  if (!in.binary() && in.next_line()) in.refuse("more lines follow than the header counts");
}

}  // namespace farfield::io
