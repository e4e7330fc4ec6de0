// The Helmholtz kernel, `exp(i k r) / r`. wave.hpp says what a kernel gives.
#pragma once

#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

struct HelmholtzKernel {
  static constexpr const char* name = "Helmholtz";
  static constexpr bool complex = true;
  static constexpr bool scale_free = false;
  static constexpr double cost = 3.6;

  template <Accuracy Grade, class T>
  FARFIELD_INLINE static ValueAndSlope<Complex<T>> at(const Wave<RealIn<T>>& wave, T r, T inverse) {
    const T amplitude = wave.decay == 0 ? inverse : wave.template damped<Grade>(inverse, r);
    const Complex<T> value = wave.template shifted<Grade>(amplitude, r);
    return {value, value * Complex<T>{-(inverse + wave.decay), wave.oscillation - T{}}};
  }
};

}  // namespace farfield::FARFIELD_BACKEND
