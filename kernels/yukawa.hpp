// The Yukawa kernel, `exp(-kappa r) / r`, whose wavenumber is `i kappa`. wave.hpp says what a kernel gives.
#pragma once

#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

struct YukawaKernel {
  static constexpr const char* name = "Yukawa";
  static constexpr bool complex = false;
  static constexpr bool scale_free = false;
  static constexpr double cost = 2.2;

  template <Accuracy Grade, class T>
  FARFIELD_INLINE static ValueAndSlope<T> at(const Wave<RealIn<T>>& wave, T r, T inverse) {
    const T value = wave.template damped<Grade>(inverse, r);
    return {value, -(value * (inverse + wave.decay))};
  }
};

}  // namespace farfield::FARFIELD_BACKEND
