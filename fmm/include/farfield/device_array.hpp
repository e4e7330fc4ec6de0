// Arrays on any device for code that has no CUDA of its own, such as a binding to another language.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "farfield/export.hpp"

namespace farfield {

/// Undefined bytes on GPU `gpu`, or on the host for -1. Throws `MemoryError`.
[[nodiscard]] FARFIELD_API std::shared_ptr<void> allocate(std::size_t bytes, int gpu);

/// Each side is on the host or on GPU `gpu`; both are on the host for -1. It is complete when it returns.
FARFIELD_API void copy(void* to, const void* from, std::size_t bytes, int gpu);

enum class Element { int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64 };

/// Rows of numbers in any layout.
struct StridedArray {
  const void* data = nullptr;
  Element element = Element::float64;
  std::array<std::size_t, 2> shape = {};
  std::array<std::int64_t, 2> strides = {};  ///< In elements.
};

/// Writes the numbers, row by row, to every `step`th place of `to`. Both arrays are on GPU `gpu`, or on the
/// host for -1. On a GPU it follows the legacy default stream, and is complete when it returns.
FARFIELD_API void convert(const StridedArray& from, float* to, std::size_t step, int gpu);
FARFIELD_API void convert(const StridedArray& from, double* to, std::size_t step, int gpu);

}  // namespace farfield
