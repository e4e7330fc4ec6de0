// Particles from an NPY array of shape (n, 3) or (n, 4), or from a structured one whose fields are named as a
// table's columns are.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "fmm/io/column_names.hpp"
#include "fmm/io/element_type.hpp"
#include "fmm/io/npy_header.hpp"
#include "fmm/io/readers.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

ElementType find_element_type(std::string_view type) {
  const std::string_view code = type.substr(std::min(type.find_first_not_of("<>=|"), type.size()));
  for (const ElementType& known : element_types) {
    if (known.code == code) return known;
  }
  refuse("holds elements of type " + excerpt(type) + (code.starts_with('c') ? ", which are complex" : "") +
         "; save float64, float32 or integers");
}

void check_shape(const std::vector<std::uint64_t>& shape) {
  const auto is_width = [](std::uint64_t length) { return length == 3 || length == 4; };
  if (shape.size() == 2 && is_width(shape[1])) return;
  const std::string has = "has the shape " + format_shape(shape);
  if (shape.size() == 2 && is_width(shape[0])) {
    const std::string width = std::to_string(shape[0]);
    refuse(has + ", which is (" + width + ", n) where (n, " + width +
           ") is needed, with a row for each particle; save its transpose, array.T");
  }
  refuse(has +
         "; save (n, 4) for x, y, z and charge, or (n, 3) for positions alone. Other columns need names, as "
         "from numpy.rec.fromarrays(array.T, names=\"x,y,z,m,vx,vy,vz\")");
}

void check_size(const NpyHeader& header, std::size_t row_bytes, std::size_t bytes) {
  const std::size_t whole_rows = bytes / row_bytes;  // Dividing cannot overflow, whatever the header claims.
  if (header.shape[0] > whole_rows) {
    refuse("is cut short: its header gives the shape " + format_shape(header.shape) + ", but it holds only " +
           count_of(whole_rows, "row") + "; copy or save it again");
  }
  if (const std::size_t surplus = bytes - header.shape[0] * row_bytes; surplus != 0) {
    refuse("has " + count_of(surplus, "byte") + " after its array of shape " + format_shape(header.shape) +
           "; save one array in each file");
  }
}

/// What a field of any type takes, such as text.
std::size_t bytes_in(const NpyField& field) {
  const std::string_view type = field.type;
  const std::string_view digits = type.substr(std::min<std::size_t>(2, type.size()));
  unsigned count = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), count).ec != std::errc())
    refuse("holds Python objects in its field " + excerpt(field.name) +
           "; drop it, or convert it to numbers or text");
  return std::size_t{count} * (type[1] == 'U' ? 4 : 1);
}

/// A plain array's columns are fields too.
std::vector<NpyField> fields_of(const NpyHeader& header) {
  if (header.fields.empty()) {
    find_element_type(header.type);
    check_shape(header.shape);
    std::vector<NpyField> fields;
    for (const char name : std::string_view("xyzq", header.shape[1])) fields.push_back({{name}, header.type});
    return fields;
  }
  if (header.shape.size() != 1)
    refuse("is a structured array of shape " + format_shape(header.shape) + "; save one of shape (n,)");
  return header.fields;
}

}  // namespace

Particles read_npy(std::string_view bytes) {
  const NpyHeader header = take_npy_header(bytes);
  const std::vector<NpyField> fields = fields_of(header);
  std::vector<Column> columns;
  std::size_t row_bytes = 0;
  for (const NpyField& field : fields) {
    columns.push_back({field.name, role_of(field.name)});
    row_bytes += bytes_in(field);
  }
  if (!has_position(columns))
    refuse("has the fields " + excerpt(describe(columns)) + ", but needs x, y and z");
  if (const std::string problem = problem_with(columns); !problem.empty()) refuse(problem);
  const std::size_t rows = header.shape[0];
  check_size(header, std::max<std::size_t>(row_bytes, 1), bytes.size());

  Particles particles = particles_for(columns, rows);
  particles.format = "npy";
  particles.single = true;
  const bool by_columns = header.fortran_order && header.fields.empty();
  for (std::size_t index = 0, start = 0; index < fields.size();
       start += bytes_in(fields[index++]) * (by_columns ? rows : 1)) {
    if (columns[index].role == Role::ignored) continue;
    const auto& [name, code] = fields[index];
    const ElementType type = find_element_type(code);
    particles.single = particles.single && type.code == "f4";
    const bool swapped = code.starts_with(std::endian::native == std::endian::little ? '>' : '<');
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = type.load(&bytes[start + row * (by_columns ? type.bytes : row_bytes)], swapped);
      number_in(particles, columns[index].role, row) = checked_finite(value, row, name);
    }
  }
  return particles;
}

}  // namespace farfield::io
