// The header of NumPy's NPY format, versions 1 to 3: a magic string, a length, and a Python dictionary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace farfield::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyField {
  std::string name;
  std::string type;
};

struct NpyHeader {
  std::string type;  ///< Byte order, kind and width: "<f8".
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  std::vector<NpyField> fields = {};  ///< Of a structured array, in place of `type`.
};

/// Takes the header off the front of a file's bytes, leaving the array's.
NpyHeader take_npy_header(std::string_view& bytes);

/// The bytes that come before the array, in version 1.
std::string format_npy_header(const NpyHeader& header);

/// As Python prints it: "(5,)", "(5, 4)".
std::string format_shape(const std::vector<std::uint64_t>& shape);

}  // namespace farfield::io
