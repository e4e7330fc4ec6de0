// Legacy VTK up to version 5.1: polygonal data and unstructured grids, as text or big-endian binary. Reading
// ends where the data on points or cells begin.
#include "fmm/io/mesh/formats.hpp"
#include "fmm/io/mesh/scanner.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

Shape vtk_shape(std::int64_t type) {
  switch (type) {
    case 5:
    case 22:
    case 34:
    case 69:
    case 76:
      return Shape::triangle;
    case 9:
    case 23:
    case 28:
    case 30:
    case 70:
    case 77:
      return Shape::quadrilateral;
    case 10:
    case 24:
    case 71:
    case 78:
      return Shape::tetrahedron;
    case 12:
    case 25:
    case 29:
    case 72:
    case 79:
      return Shape::hexahedron;
    case 13:
    case 26:
    case 32:
    case 73:
    case 80:
      return Shape::prism;
    case 14:
    case 27:
      return Shape::pyramid;
    default:
      return Shape::other;
  }
}

class VtkReader {
 public:
  VtkReader(std::string_view contents, MeshParts& parts)
      : in_(contents, Scanner::Mode::words), parts_(parts) {}

  void read() {
    read_header();
    for (std::string keyword; !is_one_of(keyword = lower_case(in_.word()), "point_data cell_data");) {
      if (keyword.empty()) break;
      read_section(keyword);
      in_.set_mode(Scanner::Mode::words);
    }
    if (lacks_types_) in_.refuse("the file ends before CELL_TYPES; is it cut short?");
  }

 private:
  static constexpr int strip_type = 6, polygon_type = 7, pixel_type = 8, voxel_type = 11;

  void read_header() {
    in_.next_line();
    in_.skip_line();  // The version.
    in_.skip_line();  // The title.
    const std::string encoding = lower_case(in_.word());
    if (!is_one_of(encoding, "ascii binary"))
      in_.refuse("expected ASCII or BINARY, but found " + excerpt(encoding));
    binary_ = encoding == "binary";
    in_.expect("DATASET");
    const std::string_view kind = in_.word();
    if (!is_one_of(lower_case(kind), "polydata unstructured_grid")) {
      in_.refuse("the data set is " + excerpt(kind) + "; save its surface as POLYDATA or UNSTRUCTURED_GRID");
    }
  }

  void read_section(const std::string& keyword) {
    if (keyword == "points") {
      const std::size_t count = in_.count("the count of points", 3);
      const ElementType type = start_array();
      for (std::size_t point = 0; point < count; ++point) parts_.vertices.push_back(in_.point(type));
    } else if (is_one_of(keyword, "vertices lines polygons triangle_strips cells")) {
      read_cells();
      lacks_types_ = keyword == "cells";
      if (!is_one_of(keyword, "polygons triangle_strips")) return;
      for (std::size_t cell = 0; cell + 1 < offsets_.size(); ++cell) {
        add_cell(keyword == "polygons" ? polygon_type : strip_type, cell);
      }
    } else if (keyword == "cell_types") {
      const std::size_t count = in_.count("the count of cell types", 1);
      if (count + 1 != offsets_.size()) in_.refuse("CELL_TYPES and CELLS differ in their counts");
      start_data();
      for (std::size_t cell = 0; cell < count; ++cell) add_cell(in_.integer("a cell's type"), cell);
      lacks_types_ = false;
    } else if (keyword == "field") {
      skip_field();
    } else if (keyword == "metadata") {
      skip_metadata();
    } else {
      in_.refuse("expected a section such as POINTS or POLYGONS, but found " + excerpt(keyword));
    }
  }

  void start_data() {
    if (!binary_) return;
    in_.skip_line();
    in_.set_mode(Scanner::Mode::big_endian);
  }

  /// Reads the name of a type, which ends the line before an array.
  ElementType start_array() {
    constexpr std::pair<std::string_view, std::string_view> spellings[] = {
        {"i1", "char signed_char vtktypeint8"},
        {"u1", "unsigned_char vtktypeuint8"},
        {"i2", "short vtktypeint16"},
        {"u2", "unsigned_short vtktypeuint16"},
        {"i4", "int vtkidtype vtktypeint32"},
        {"u4", "unsigned_int vtktypeuint32"},
        {"i8", "long vtktypeint64"},
        {"u8", "unsigned_long vtktypeuint64"},
        {"f4", "float"},
        {"f8", "double"}};
    const std::string name = lower_case(in_.word());
    for (const auto& [code, names] : spellings) {
      if (!is_one_of(name, names)) continue;
      start_data();
      return element_type(code);
    }
    if (name != "string" || binary_)
      in_.refuse("an array has the type " + excerpt(name) + ", which is not read");
    return double_type;  // As text, each string is one word.
  }

  void skip_metadata() {
    in_.skip_line();
    while (!in_.skip_line().empty()) {
    }
  }

  void end_array() {
    in_.set_mode(Scanner::Mode::words);
    if (!same_word(in_.peek(), "METADATA")) return;
    in_.word();
    skip_metadata();
  }

  void skip_field() {
    in_.word();
    for (std::size_t arrays = in_.count("the count of arrays", 1); arrays > 0; --arrays) {
      in_.word();
      const std::size_t components = in_.count("an array's count of components", 0);
      const std::size_t size = components * in_.count("an array's length", 0);
      in_.skip(size, "the end of an array", start_array());
      end_array();
    }
  }

  /// Version 5 gives the cells' offsets and then their nodes. Before it, each cell starts with its size.
  void read_cells() {
    const std::size_t count = in_.count("the count of cells", 1),
                      size = in_.count("the size of the cells", 1);
    nodes_.clear();
    offsets_.clear();
    const auto read_nodes = [&](std::size_t nodes, const ElementType& type) {
      for (; nodes > 0; --nodes) nodes_.push_back(in_.vertex(parts_.vertices.size(), 0, type));
    };
    if (same_word(in_.peek(), "OFFSETS")) {
      in_.word();
      const ElementType type = start_array();
      for (std::size_t cell = 0; cell < count; ++cell) {
        offsets_.push_back(in_.count("a cell's offset", 0, type));
        if (offsets_.back() > size || (cell > 0 && offsets_.back() < offsets_[cell - 1])) {
          in_.refuse("the cells' offsets must ascend, up to " + std::to_string(size));
        }
      }
      end_array();
      in_.expect("CONNECTIVITY");
      read_nodes(size, start_array());
      return;
    }
    start_data();
    for (offsets_.push_back(0); offsets_.size() <= count; offsets_.push_back(nodes_.size())) {
      read_nodes(in_.count("a cell's count of nodes", 1), int32_type);
    }
  }

  void add_cell(std::int64_t type, std::size_t cell) {
    const std::span<int> nodes(nodes_.data() + offsets_[cell], nodes_.data() + offsets_[cell + 1]);
    if (type == polygon_type) {
      parts_.add_face(nodes);
    } else if (type == strip_type) {
      for (std::size_t i = 0; i + 2 < nodes.size(); ++i) {
        parts_.add_face(std::array{nodes[i + i % 2], nodes[i + 1 - i % 2], nodes[i + 2]});
      }
    } else {
      // Pixels and voxels number their corners row by row, where the next types go around.
      const bool by_rows = type == pixel_type || type == voxel_type;
      const Shape shape = vtk_shape(by_rows ? type + 1 : type);
      const bool is_point_or_line =
          (type >= 0 && type <= 4) || type == 21 || type == 35 || type == 68 || type == 75;
      if ((shape == Shape::other && !is_point_or_line) || nodes.size() < corners_of(shape)) {
        in_.refuse("cell " + std::to_string(cell) + " has the type " + std::to_string(type) + " and " +
                   count_of(nodes.size(), "node") + ", which is not read");
      }
      for (std::size_t i = 2; by_rows && i < corners_of(shape); i += 4) std::swap(nodes[i], nodes[i + 1]);
      parts_.add_cell(shape, nodes);
    }
  }

  Scanner in_;
  MeshParts& parts_;
  bool binary_ = false;
  bool lacks_types_ = false;
  std::vector<int> nodes_;
  std::vector<std::size_t> offsets_;  ///< Where each cell's nodes begin, and where the last one's end.
};

}  // namespace

void read_vtk(std::string_view contents, MeshParts& parts) { VtkReader(contents, parts).read(); }

}  // namespace farfield::io
