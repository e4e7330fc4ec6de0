#include "fmm/refusals.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

namespace farfield {
namespace {

std::string range_advice(bool single) {
  return single ? "single precision; ask for double-precision results, or use other units"
                : "double precision; use other units";
}

std::string text_of(ArrayPlace place) {
  return place.set < 0 ? fmt::format("[{}]", place.index) : fmt::format("[{}, {}]", place.set, place.index);
}

}  // namespace

void refuse_value(const char* name, ArrayPlace place, double value, double limit) {
  const std::string fault = std::isnan(value) ? "is NaN"
                            : std::isinf(value)
                                ? "is infinite"
                                : fmt::format("holds {}, beyond the limit of {}", value, limit);
  throw std::invalid_argument(fmt::format("{}{} {}", name, text_of(place), fault));
}

void refuse_overflow(const char* quantity, ArrayPlace place, bool single) {
  throw std::range_error(fmt::format("{}{} overflows {}", quantity, text_of(place), range_advice(single)));
}

void refuse_tolerance(double tolerance) {
  throw std::runtime_error(
      fmt::format("the multipole method cannot reach a tolerance of {} on these points; loosen it, or use "
                  "the direct method",
                  tolerance));
}

void refuse_decayed(const char* quantity) {
  throw std::range_error(fmt::format(
      "the {} is too small to meet the tolerance: all targets are about 700 decay lengths from the sources",
      quantity));
}

void refuse_underflow(const char* quantity, bool single) {
  throw std::range_error(
      fmt::format("the {} is too small to meet the tolerance in {}", quantity, range_advice(single)));
}

}  // namespace farfield
