// The Laplace kernel, `1 / r`. wave.hpp says what a kernel gives.
#pragma once

#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

struct LaplaceKernel {
  static constexpr const char* name = "Laplace";
  static constexpr bool complex = false;
  static constexpr bool scale_free = true;
  static constexpr double cost = 1;

  template <Accuracy Grade, class T>
  FARFIELD_INLINE static ValueAndSlope<T> at(const Wave<RealIn<T>>& /*wave*/, T /*r*/, T inverse) {
    return {inverse, -(inverse * inverse)};
  }
};

}  // namespace farfield::FARFIELD_BACKEND
