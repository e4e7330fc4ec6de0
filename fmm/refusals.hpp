// The messages for values that only the device can find to be bad.
#pragma once

#include "kernels/layout.hpp"

namespace farfield {

constexpr const char* quantity_name(int quantity, Family family) {
  if (quantity < 2) return quantity == 0 ? "potential" : "gradient";
  return family == Family::scalar ? "hessian" : family == Family::elastic ? "pressure" : "curl";
}

struct ArrayPlace {
  int index = 0;
  int set = -1;  ///< Where there are several.
};

/// Element `index` of the caller's array `name` is NaN, infinite, or larger than `limit`.
[[noreturn]] void refuse_value(const char* name, ArrayPlace place, double value, double limit);

[[noreturn]] void refuse_overflow(const char* quantity, ArrayPlace place, bool single);

[[noreturn]] void refuse_decayed(const char* quantity);
[[noreturn]] void refuse_underflow(const char* quantity, bool single);

/// Even the highest degree misses it.
[[noreturn]] void refuse_tolerance(double tolerance);

}  // namespace farfield
