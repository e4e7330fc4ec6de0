// A standing wave, `cos(k r) / r`, for a real wavenumber.
#pragma once

#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

struct StandingWaveKernel {
  static constexpr const char* name = "StandingWave";
  static constexpr bool complex = false;
  static constexpr bool scale_free = false;
  static constexpr double cost = 2.5;

  template <Accuracy Grade, class T>
  FARFIELD_INLINE static ValueAndSlope<T> at(const Wave<RealIn<T>>& wave, T r, T inverse) {
    const auto [cosine, sine] = wave.template shifted<Grade>(inverse, r);
    return {cosine, -(cosine * inverse + sine * wave.oscillation)};
  }
};

}  // namespace farfield::FARFIELD_BACKEND
