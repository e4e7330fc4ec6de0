// Views of the caller's arrays. They own nothing, and may point to host or GPU memory.
#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <vector>

namespace farfield {

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double>;

/// A real or complex number in either precision.
template <class T>
concept Value = Scalar<T> || std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

namespace detail {
template <class Element>
struct ValueOf {};
template <Value T>
struct ValueOf<T> {
  using type = T;
};
template <Value T>
struct ValueOf<std::array<T, 3>> {
  using type = T;
};
}  // namespace detail

/// The number type in a range of numbers or of `std::array<T, 3>`.
template <class Range>
using ValueIn = typename detail::ValueOf<std::ranges::range_value_t<Range>>::type;

/// Its precision: `float` or `double`.
template <class Range>
using ScalarIn = decltype(std::real(ValueIn<Range>{}));

/// A span, vector or array of real or complex numbers, or of triples of them.
template <class Range>
concept NumberRange = std::ranges::contiguous_range<Range> && requires { typename ValueIn<Range>; };

/// Read-only numbers in either precision. Positions are `x0, y0, z0, x1, ...`.
struct Numbers {
  const void* data = nullptr;
  std::size_t size = 0;  ///< In numbers, real or complex: three for each position.
  bool single = false;   ///< `float` rather than `double`.
  bool complex = false;  ///< Each is a real part, and then an imaginary one.

  Numbers() = default;
  template <NumberRange Range>
  Numbers(const Range& range)
      : data(std::ranges::data(range)),
        size(std::ranges::size(range) * (Value<std::ranges::range_value_t<Range>> ? 1 : 3)),
        single(std::same_as<ScalarIn<Range>, float>),
        complex(!Scalar<ValueIn<Range>>) {}

  [[nodiscard]] std::size_t bytes() const { return size * (single ? 4 : 8) * (complex ? 2 : 1); }
};

/// What the sources carry: `charges`, `{charges, dipoles}` or `{{}, dipoles}`. Several sets lie end to end in
/// each array, and in the field.
struct Strengths {
  Numbers charges;
  Numbers dipoles;  ///< Three numbers for each source. A dipole `d` adds `d . grad_y G(x, y)`.
  std::size_t sets = 1;
  /// For `Stokes` and `Kelvin`, whose charges are forces: three numbers for each source, in place of dipoles.
  Numbers stresslets = {};
  Numbers normals = {};  ///< Of the stresslets. They are real, and the same for every set.

  Strengths(Numbers given_charges, Numbers given_dipoles = {}, std::size_t given_sets = 1)
      : charges(given_charges), dipoles(given_dipoles), sets(given_sets) {}
  template <NumberRange Range>
  Strengths(const Range& given_charges) : charges(given_charges) {}
};

/// Results in the caller's order of targets. Those not asked for are empty. A vector kernel has three times
/// the numbers in its potential and gradient, with the component before the derivative's axis.
template <Value T>
struct Field {
  std::vector<T> potential;      ///< One number for each target.
  std::vector<T> gradient;       ///< Three for each target.
  std::vector<T> hessian = {};   ///< Nine for each target.
  std::vector<T> pressure = {};  ///< Of `Stokes` and `Kelvin`: one for each target.
  std::vector<T> curl = {};      ///< Of `Maxwell`: three for each target.
};

/// A field in the caller's own storage. The pressure or curl may be left empty.
template <Value T>
struct FieldView {
  std::span<T> potential;
  std::span<T> gradient = {};
  std::span<T> hessian = {};
  std::span<T> pressure = {};
  std::span<T> curl = {};
};

/// The potential, gradient and Hessian of a field of any number type. A vector kernel has its pressure or
/// curl in the Hessian's place.
using FieldNumbers = std::array<Numbers, 3>;

template <class AnyField>
FieldNumbers numbers_of(const AnyField& field) {
  if constexpr (requires {
                  field.pressure;
                  field.curl;
                }) {
    if (!field.pressure.empty()) return {field.potential, field.gradient, field.pressure};
    if (!field.curl.empty()) return {field.potential, field.gradient, field.curl};
  }
  return {field.potential, field.gradient, field.hessian};
}

inline FieldNumbers numbers_of(const FieldNumbers& field) { return field; }

}  // namespace farfield
