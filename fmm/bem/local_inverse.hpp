// The first rows of the inverse of a small matrix, by Gaussian elimination on its transpose.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "fmm/bem/integrand.hpp"
#include "kernels/complex.hpp"
#include "kernels/cpu/simd.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A column of the matrix, followed by its right-hand sides.
template <int Parts>
struct LocalEquation {
  double* parts[Parts];
  Complex<double> over_pivot;

  [[nodiscard]] FARFIELD_INLINE Complex<double> at(int place) const {
    return {parts[0][place], Parts == 2 ? parts[Parts - 1][place] : 0};
  }

  /// Adds a multiple of another, in whole packs.
  FARFIELD_INLINE void add(Complex<double> factor, const LocalEquation other, int first, int last) const {
    const LocalEquation own = *this;  // Or the pointers would be read again after each store.
    for (int place = first / lanes<double> * lanes<double>; place < last; place += lanes<double>) {
      const Pack<double> real = load<double>(other.parts[0] + place);
      Pack<double> sum = load<double>(own.parts[0] + place) + factor.real * real;
      if constexpr (Parts == 2) {
        const Pack<double> imaginary = load<double>(other.parts[1] + place);
        sum -= factor.imaginary * imaginary;
        store(own.parts[1] + place,
              load<double>(own.parts[1] + place) + factor.real * imaginary + factor.imaginary * real);
      }
      store(own.parts[0] + place, sum);
    }
  }
};

template <int Parts>
bool invert_in_parts(const bem::BandValues* matrix, int size, int bands, bem::BandValues* rows) {
  constexpr int height = bem::band_height;
  const int length = size + bands * height;
  std::vector<Pack<double>> room(std::size_t{Parts} * size * length / lanes<double>);
  std::vector<LocalEquation<Parts>> equations(size);
  for (int column = 0; column < size; ++column) {
    for (int part = 0; part < Parts; ++part) {
      double* numbers = equations[column].parts[part] =
          reinterpret_cast<double*>(room.data()) + (column * Parts + part) * length;
      for (int row = 0; row < size; row += height)
        std::copy_n(matrix[row / height * size + column].parts[part], height, numbers + row);
    }
    if (size + column < length) equations[column].parts[0][size + column] = 1;
  }
  for (int step = 0; step < size; ++step) {
    const auto size_of = [&](const LocalEquation<Parts>& equation) {
      return squared_size(equation.at(step));
    };
    LocalEquation<Parts>& own = equations[step];
    std::swap(own, *std::ranges::max_element(equations.begin() + step, equations.end(), {}, size_of));
    const Complex<double> pivot = own.at(step);
    if (!std::isnormal(squared_size(pivot))) return false;
    own.over_pivot = Complex<double>{pivot.real, -pivot.imaginary} * (1 / squared_size(pivot));
    for (int later = step + 1; later < size; ++later)
      equations[later].add(-(equations[later].at(step) * own.over_pivot), own, step, length);
  }
  for (int step = size - 1; step >= 0; --step) {
    const LocalEquation<Parts>& own = equations[step];
    for (int earlier = 0; earlier < step; ++earlier)
      equations[earlier].add(-(equations[earlier].at(step) * own.over_pivot), own, size, length);
    for (int row = 0; row < bands * height; ++row) {
      const Complex<double> value = own.at(size + row) * own.over_pivot;
      rows[row / height * size + step].parts[0][row % height] = value.real;
      rows[row / height * size + step].parts[1][row % height] = value.imaginary;
    }
  }
  return true;
}

inline bool invert_first_bands(const bem::BandValues* matrix, int size, int bands, bool complex,
                               bem::BandValues* rows) {
  return (complex ? invert_in_parts<2> : invert_in_parts<1>)(matrix, size, bands, rows);
}

}  // namespace farfield::FARFIELD_BACKEND
