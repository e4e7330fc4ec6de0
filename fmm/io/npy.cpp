// Particles from an NPY array of shape (n, 3) or (n, 4).
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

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
  refuse(has + "; save (n, 4) for x, y, z and charge, or (n, 3) for positions alone");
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

[[noreturn]] void refuse_value(double value, std::size_t row, std::size_t column) {
  refuse("row " + std::to_string(row) + " (counting from 0): " + "xyzq"[column] + " is " +
         (std::isnan(value) ? "NaN" : "infinite") + "; every number must be finite");
}

}  // namespace

Particles read_npy(std::string_view bytes) {
  const NpyHeader header = take_npy_header(bytes);
  const ElementType type = find_element_type(header.type);
  check_shape(header.shape);
  const std::size_t rows = header.shape[0];
  const std::size_t width = header.shape[1];
  check_size(header, width * type.bytes, bytes.size());

  Particles particles;
  particles.format = "npy";
  particles.columns = width == 4 ? "x, y, z, q" : "x, y, z";
  particles.single = type.code == "f4";
  particles.positions.resize(3 * rows);
  particles.charges.resize(width == 4 ? rows : 0);

  const bool swapped = header.type.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  const std::size_t row_stride = (header.fortran_order ? 1 : width) * type.bytes;
  const std::size_t column_stride = (header.fortran_order ? rows : 1) * type.bytes;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      const double value = type.load(&bytes[row * row_stride + column * column_stride], swapped);
      if (!std::isfinite(value)) refuse_value(value, row, column);
      (column < 3 ? particles.positions[3 * row + column] : particles.charges[row]) = value;
    }
  }
  return particles;
}

}  // namespace farfield::io
