// Views of the caller's arrays. They own nothing, and may point to host or GPU memory.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <vector>

namespace farfield {

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double>;

namespace detail {
template <class Element>
struct ScalarOf {};
template <Scalar T>
struct ScalarOf<T> {
  using type = T;
};
template <Scalar T>
struct ScalarOf<std::array<T, 3>> {
  using type = T;
};
}  // namespace detail

/// The number type in a range of numbers or of `std::array<T, 3>`.
template <class Range>
using ScalarIn = typename detail::ScalarOf<std::ranges::range_value_t<Range>>::type;

/// A span, vector or array of floats or doubles, or of triples of them.
template <class Range>
concept NumberRange = std::ranges::contiguous_range<Range> && requires { typename ScalarIn<Range>; };

/// Read-only numbers in either precision. Positions are `x0, y0, z0, x1, ...`.
struct Numbers {
  const void* data = nullptr;
  std::size_t size = 0;  ///< In numbers: three for each position.
  bool single = false;   ///< `float` rather than `double`.

  Numbers() = default;
  template <NumberRange Range>
  Numbers(const Range& range)
      : data(std::ranges::data(range)),
        size(std::ranges::size(range) * (Scalar<std::ranges::range_value_t<Range>> ? 1 : 3)),
        single(std::same_as<ScalarIn<Range>, float>) {}
};

/// Results in the caller's order of targets.
template <Scalar T>
struct Field {
  std::vector<T> potential;  ///< One number for each target.
  std::vector<T> gradient;   ///< Three for each target; empty where not asked for.
};

/// A field in the caller's own storage.
template <Scalar T>
struct FieldView {
  std::span<T> potential;
  std::span<T> gradient = {};
};

}  // namespace farfield
