// The number types of binary files, by NumPy's codes: "f8" is a double, and "u1" a byte.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace farfield::io {

template <class T>
double load(const char* bytes, bool swapped) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (swapped) std::reverse(copy.begin(), copy.end());
  return static_cast<double>(std::bit_cast<T>(copy));
}

struct ElementType {
  std::string_view code;
  std::size_t bytes;
  double (*load)(const char*, bool);
};

template <class T>
constexpr ElementType element(std::string_view code) {
  return {code, sizeof(T), load<T>};
}

inline constexpr std::array element_types = {element<double>("f8"),        element<float>("f4"),
                                             element<std::int64_t>("i8"),  element<std::int32_t>("i4"),
                                             element<std::int16_t>("i2"),  element<std::int8_t>("i1"),
                                             element<std::uint64_t>("u8"), element<std::uint32_t>("u4"),
                                             element<std::uint16_t>("u2"), element<std::uint8_t>("u1")};

/// The code must be one of those above.
constexpr ElementType element_type(std::string_view code) {
  return *std::ranges::find(element_types, code, &ElementType::code);
}

}  // namespace farfield::io
