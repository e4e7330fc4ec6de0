// Checks of the numbers from which shapes and scenes are made.
#pragma once

#include <stdexcept>

#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {

inline void check_finite(const std::string& name, std::span<const double> values) {
  for (const double value : values) {
    if (!std::isfinite(value)) throw std::invalid_argument(name + " must be finite, not " + text_of(value));
  }
}

inline void check_positive(const std::string& name, std::span<const double> values) {
  check_finite(name, values);
  for (const double value : values) {
    if (value <= 0) throw std::invalid_argument(name + " must be positive, not " + text_of(value));
  }
}

inline void check_elements(std::size_t elements) {
  // Making a mesh takes over 100 bytes a triangle, so this many take over 10 GB.
  constexpr std::size_t most = 100'000'000;
  if (elements < 1 || elements > most)
    throw std::invalid_argument("elements must be from 1 to " + std::to_string(most) + ", not " +
                                std::to_string(elements));
}

}  // namespace farfield::meshing
