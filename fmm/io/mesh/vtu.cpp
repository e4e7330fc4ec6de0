// Writes VTK's XML format for unstructured grids. Arrays are binary in base64, so that the file is proper
// XML.
#include <bit>
#include <charconv>
#include <complex>
#include <cstdint>
#include <numeric>
#include <set>

#include "farfield/mesh.hpp"
#include "farfield/output_file.hpp"
#include "farfield/particles.hpp"
#include "fmm/io/text.hpp"

namespace farfield {
namespace io {
namespace {

constexpr std::uint8_t vtk_vertex = 1;
constexpr std::uint8_t vtk_triangle = 5;

std::string xml_attribute(std::string_view text) {
  std::string escaped;
  for (const char c : printable_name(text)) {
    const std::size_t special = std::string_view("&<>\"").find(c);
    escaped += special < 4 ? std::array{"&amp;", "&lt;", "&gt;", "&quot;"}[special] : std::string_view(&c, 1);
  }
  return escaped;
}

void append_base64(std::string& text, std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::size_t before = text.size();
  text.resize(before + (bytes.size() + 2) / 3 * 4);
  char* out = &text[before];
  const auto byte = [&](std::size_t at) { return at < bytes.size() ? bytes[at] & 0xFFU : 0; };
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const unsigned bits = byte(at) << 16 | byte(at + 1) << 8 | byte(at + 2);
    for (const int shift : {18, 12, 6, 0}) *out++ = digits[bits >> shift & 63];
  }
  for (std::size_t size = bytes.size(); size % 3 != 0; ++size) *--out = '=';
}

class VtuFile {
 public:
  explicit VtuFile(const std::filesystem::path& path) : file_(path) {
    text(R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="UnstructuredGrid" version="1.0" header_type="UInt64" byte_order=")");
    text(std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian");
    text("\">\n<UnstructuredGrid>\n");
  }

  void text(std::string_view text) { buffer_ += text; }

  template <class T>
  void array(const std::string& name, std::span<const T> values, int components = 1) {
    const char* const kind = std::floating_point<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
    start_array(kind + std::to_string(8 * sizeof(T)), name, values.size(), components);
    encode({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  void commit() {
    text("</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
    file_.write(buffer_);
    file_.commit();
  }

 private:
  // A multiple of three, so that padding comes only at an array's end.
  static constexpr std::size_t chunk_bytes = 3 << 18;

  void start_array(const std::string& type, const std::string& name, std::size_t size, int components) {
    buffer_ += "<DataArray type=\"" + type + "\" Name=\"" + xml_attribute(name) + "\" NumberOfTuples=\"" +
               std::to_string(size / components);
    if (components > 1) buffer_ += "\" NumberOfComponents=\"" + std::to_string(components);
    buffer_ += "\" format=\"binary\">";
  }

  /// The count of bytes, and then the bytes, as one stream. The first byte fills the count's last triple.
  void encode(std::string_view bytes) {
    const auto count = std::bit_cast<std::array<char, 8>>(std::uint64_t{bytes.size()});
    append_base64(buffer_, std::string(count.begin(), count.end()).append(bytes.substr(0, 1)));
    for (std::size_t at = 1; at < bytes.size(); at += chunk_bytes) {
      append_base64(buffer_, bytes.substr(at, chunk_bytes));
      if (buffer_.size() < chunk_bytes) continue;
      file_.write(buffer_);
      buffer_.clear();
    }
    buffer_ += "</DataArray>\n";
  }

  OutputFile file_;
  std::string buffer_;
};

constexpr std::array complex_endings = {"_re", "_im", "_abs"};

/// The names of the arrays that the data will take.
std::set<std::string> check_cell_data(std::span<const CellData> data, std::size_t rows, const char* holder) {
  std::set<std::string> names;
  for (const auto& [name, values, components] : data) {
    if (name.empty()) refuse("an array of cell data needs a name");
    if (components < 1 || values.size != rows * components) {
      refuse(excerpt(name) + " has " + count_of(values.size, "number") + ", but needs " +
             std::to_string(std::max(components, 1)) + " for each of " + count_of(rows, holder));
    }
    for (std::size_t part = 0; part < (values.complex ? complex_endings.size() : 1); ++part) {
      const std::string full = values.complex ? name + complex_endings[part] : name;
      if (!names.insert(full).second) refuse("two arrays of cell data have the name " + excerpt(full));
    }
  }
  return names;
}

template <class T>
void write_cell_data(VtuFile& file, const CellData& data) {
  if (!data.values.complex) {
    file.array<T>(data.name, {static_cast<const T*>(data.values.data), data.values.size}, data.components);
    return;
  }
  const auto* const values = static_cast<const std::complex<T>*>(data.values.data);
  std::vector<T> parts(data.values.size);
  for (std::size_t part = 0; part < complex_endings.size(); ++part) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = part == 0 ? values[i].real() : part == 1 ? values[i].imag() : std::abs(values[i]);
    }
    file.array<T>(data.name + complex_endings[part], parts, data.components);
  }
}

/// "group" numbers each triangle's first group. A group that this hides in part also gets a mask of its own.
void write_groups(VtuFile& file, const Mesh& mesh, const std::set<std::string>& taken) {
  std::vector<int> first_group(mesh.size(), -1);
  for (int number = 0; const auto& [name, triangles] : mesh.groups()) {
    bool hidden = false;
    for (const int t : triangles) {
      hidden = hidden || first_group[t] >= 0;
      if (first_group[t] < 0) first_group[t] = number;
    }
    ++number;
    if (!hidden || taken.contains("in " + name)) continue;
    std::vector<std::uint8_t> mask(mesh.size());
    for (const int t : triangles) mask[t] = 1;
    file.array<std::uint8_t>("in " + name, mask);
  }
  if (!mesh.groups().empty() && !taken.contains("group")) file.array<int>("group", first_group);
  if (mesh.pieces().size() > 1 && !taken.contains("piece")) file.array<int>("piece", mesh.piece_of());
}

void write_arrays(VtuFile& file, std::span<const CellData> data) {
  for (const CellData& array : data)
    (array.values.single ? write_cell_data<float> : write_cell_data<double>)(file, array);
}

/// Starts the piece, of vertices or of triangles.
void write_geometry(VtuFile& file, std::span<const double> points, std::span<const int> corners,
                    int corners_in_cell) {
  const std::size_t cells = corners.size() / corners_in_cell;
  file.text("<Piece NumberOfPoints=\"" + std::to_string(points.size() / 3) + "\" NumberOfCells=\"" +
            std::to_string(cells) + "\">\n<Points>\n");
  file.array<double>("points", points, 3);
  file.text("</Points>\n<Cells>\n");
  file.array<int>("connectivity", corners);
  std::vector<int> ends(cells, corners_in_cell);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  file.array<int>("offsets", ends);
  file.array<std::uint8_t>("types", std::vector(cells, corners_in_cell == 1 ? vtk_vertex : vtk_triangle));
  file.text("</Cells>\n");
}

}  // namespace
}  // namespace io

void check_vtu_path(const std::filesystem::path& path) {
  if (io::lower_case(path.extension().string()) != ".vtu") {
    io::refuse(path.string() + ": the name of a file for ParaView must end in .vtu");
  }
  const OutputFile trial(path);
}

void write_vtu(const std::filesystem::path& path, const Mesh& mesh, std::span<const CellData> data) {
  const std::set<std::string> names = io::check_cell_data(data, mesh.size(), "triangle");
  check_vtu_path(path);
  io::VtuFile file(path);
  file.text("<FieldData>\n");
  for (int number = 0; number < std::ssize(mesh.groups()); ++number) {
    file.array<int>(mesh.groups()[number].name, {&number, 1});
  }
  file.text("</FieldData>\n");
  io::write_geometry(file, {mesh.vertices()[0].data(), 3 * mesh.vertices().size()},
                     {mesh.triangles()[0].data(), 3 * mesh.size()}, 3);
  file.text("<CellData>\n");
  io::write_arrays(file, data);
  io::write_groups(file, mesh, names);
  file.text("</CellData>\n");
  file.commit();
}

void write_point_vtu(const std::filesystem::path& path, std::span<const double> positions,
                     std::span<const CellData> data) {
  if (positions.size() % 3 != 0)
    io::refuse("positions has " + io::count_of(positions.size(), "number") + ", but each point needs three");
  std::vector<int> corners(positions.size() / 3);
  std::iota(corners.begin(), corners.end(), 0);
  io::check_cell_data(data, corners.size(), "point");
  check_vtu_path(path);
  io::VtuFile file(path);
  io::write_geometry(file, positions, corners, 1);
  file.text("<PointData>\n");
  io::write_arrays(file, data);
  file.text("</PointData>\n");
  file.commit();
}

void write_series(const std::filesystem::path& path, const std::vector<SeriesEntry>& entries) {
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"Collection\" "
      "version=\"0.1\">\n<Collection>\n";
  for (const auto& [time, name] : entries) {
    std::array<char, 32> digits{};
    text.append("<DataSet timestep=\"")
        .append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), time).ptr);
    text += "\" part=\"0\" file=\"" + io::xml_attribute(name) + "\"/>\n";
  }
  OutputFile file(path);
  file.write(text + "</Collection>\n</VTKFile>\n");
  file.commit();
}

}  // namespace farfield
