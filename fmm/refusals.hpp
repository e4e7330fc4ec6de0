// The messages for values that only the device can find to be bad.
#pragma once

namespace farfield {

/// Element `index` of the caller's array `name` is NaN, infinite, or larger than `limit`.
[[noreturn]] void refuse_value(const char* name, int index, double value, double limit);

[[noreturn]] void refuse_overflow(const char* quantity, int target, bool single);

[[noreturn]] void refuse_underflow(const char* quantity, bool single);

/// Even the highest degree misses it.
[[noreturn]] void refuse_tolerance(double tolerance);

}  // namespace farfield
