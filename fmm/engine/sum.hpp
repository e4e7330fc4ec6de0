// A sum as the engine holds it: in the stored points' order, and in units where everything is near 1.
#pragma once

#include "fmm/engine/encounters.hpp"
#include "tree/sorted_points.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Sum {
  SortedPoints sources;
  SortedPoints targets;
  bool separate = false;
  const int* own_sources = nullptr;  ///< Where separate targets stand for sources: as in `PairArrays`.
  int length_exponent = 0;  ///< The unit of length is this power of two: the first above the points' extent.
  Frame whole;              ///< In that unit, about an origin whose subtraction is exact.
  const PairLoops* loops = nullptr;
  Scales scales;  ///< Likewise.
  double tolerance = 0;
  Layout layout;
  const double* strengths = nullptr;  ///< Each set in the first power of two above its largest.
  double* field = nullptr;

  [[nodiscard]] constexpr const double* strength_row(int row) const {
    return strengths + int64_t{row} * sources.count;
  }
  [[nodiscard]] constexpr double* field_row(int row) const { return field + int64_t{row} * targets.count; }

  /// The unit of length in the units of `frame`.
  [[nodiscard]] FARFIELD_INLINE double gain(const Frame& frame) const { return frame.scale / whole.scale; }

  [[nodiscard]] Sum of_set(int set) const {
    Sum one = *this;
    one.layout.sets = 1;
    one.strengths = strength_row(set * one.layout.input_rows());
    if (field != nullptr) one.field = field_row(set * one.layout.output_rows());
    return one;
  }

  /// The same sources, at some of the targets, whose numbers are `their_sources`.
  [[nodiscard]] Sum at(const SortedPoints& others, double* their_field, const int* their_sources) const {
    Sum moved = *this;
    moved.targets = others;
    moved.own_sources = separate && own_sources == nullptr ? nullptr : their_sources;
    moved.separate = true;
    moved.field = their_field;
    return moved;
  }

  [[nodiscard]] PairLoop field_loop() const { return loops->field[layout.order][layout.dipoles ? 1 : 0]; }

  /// Roughly, in Laplace pairs with their gradients.
  [[nodiscard]] double pair_cost() const {
    return loops->cost * layout.channels() * std::max(layout.derivatives(), 1);
  }

  /// Its arrays, with nothing yet to say which points meet.
  [[nodiscard]] PairWork pair_work() const {
    PairWork work;
    work.sources = sources.points;
    work.targets = targets.points;
    work.strengths = strengths;
    work.strength_stride = sources.count;
    work.field = field;
    work.field_stride = targets.count;
    work.sets = loops->complex ? layout.sets : layout.channels();
    work.scales = scales;
    work.targets_are_sources = !separate;
    work.own_sources = own_sources;
    return work;
  }
};

/// The unit of length and the origin of a sum on points within these bounds.
struct Measure {
  int length_exponent = 0;
  double origin[3] = {};

  Measure() = default;
  FARFIELD_ANYWHERE explicit Measure(const Bounds& bounds) {
    std::frexp(bounds.extent(), &length_exponent);
    // A coarse origin seldom changes as the points move.
    const double step = std::ldexp(1.0, length_exponent - 4);
    for (int axis = 0; axis < 3; ++axis) {
      const double low = bounds.low[axis];
      const double high = bounds.high[axis];
      const double near = std::fabs(low) < step * 0x1p53 ? std::floor(low / step) * step : low;
      // Numbers within a factor of two of each other subtract exactly. Any others are within three extents of
      // 0.
      origin[axis] = (near > 0 && high <= 2 * near) || (high < 0 && near >= 2 * high) ? near : 0.0;
    }
  }

  [[nodiscard]] constexpr bool matches(const Measure& other) const {
    return length_exponent == other.length_exponent && origin[0] == other.origin[0] &&
           origin[1] == other.origin[1] && origin[2] == other.origin[2];
  }

  [[nodiscard]] Frame frame() const {
    return {{{origin[0]}, {origin[1]}, {origin[2]}}, std::ldexp(1.0, -length_exponent)};
  }
};

/// Multiplies by a power of two that may lie outside a double's range, where the product does not.
struct Rescaling {
  double first;
  double second;

  Rescaling() = default;
  FARFIELD_ANYWHERE explicit Rescaling(int exponent, double factor = 1)
      : first(std::ldexp(factor, std::clamp(exponent / 2, -1000, 1000))),
        second(std::ldexp(1.0, std::clamp(exponent - exponent / 2, -1000, 1000))) {}

  FARFIELD_INLINE double operator()(double value) const { return value * first * second; }
};

}  // namespace farfield::FARFIELD_BACKEND
