// The first rows of the inverse of a small matrix, by Gaussian elimination on its transpose.
#pragma once

#include <algorithm>
#include <cmath>

#include "fmm/bem/integrand.hpp"
#include "kernels/complex.hpp"
#include "kernels/cpu/simd.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A column of the matrix, followed by its right-hand sides.
template <int Parts>
struct LocalEquation {
  double parts[Parts][bem::most_local_rows + bem::band_height];

  [[nodiscard]] FARFIELD_INLINE Complex<double> at(int place) const {
    return {parts[0][place], Parts == 2 ? parts[Parts - 1][place] : 0};
  }

  /// Adds a multiple of another, in whole packs.
  FARFIELD_INLINE void add(Complex<double> factor, const LocalEquation& other, int first, int last) {
    for (int place = first / lanes<double> * lanes<double>; place < last; place += lanes<double>) {
      const Pack<double> real = load<double>(other.parts[0] + place);
      Pack<double> sum = load<double>(parts[0] + place) + factor.real * real;
      if constexpr (Parts == 2) {
        const Pack<double> imaginary = load<double>(other.parts[1] + place);
        sum -= factor.imaginary * imaginary;
        store(parts[1] + place,
              load<double>(parts[1] + place) + factor.real * imaginary + factor.imaginary * real);
      }
      store(parts[0] + place, sum);
    }
  }
};

template <int Parts>
bool invert_in_parts(const bem::BandValues* matrix, int size, bem::BandValues* rows) {
  constexpr int height = bem::band_height;
  LocalEquation<Parts> room[bem::most_local_rows];
  LocalEquation<Parts>* equations[bem::most_local_rows];
  Complex<double> over_pivot[bem::most_local_rows];
  for (int column = 0; column < size; ++column) {
    equations[column] = room + column;
    for (int part = 0; part < Parts; ++part) {
      double* numbers = room[column].parts[part];
      for (int row = 0; row < size; row += height)
        std::copy_n(matrix[row / height * size + column].parts[part], height, numbers + row);
      for (int row = 0; row < height; ++row) numbers[size + row] = part == 0 && row == column ? 1 : 0;
    }
  }
  for (int step = 0; step < size; ++step) {
    const auto size_of = [&](const LocalEquation<Parts>* equation) {
      return squared_size(equation->at(step));
    };
    std::swap(equations[step], *std::ranges::max_element(equations + step, equations + size, {}, size_of));
    const Complex<double> pivot = equations[step]->at(step);
    if (!std::isnormal(squared_size(pivot))) return false;
    over_pivot[step] = Complex<double>{pivot.real, -pivot.imaginary} * (1 / squared_size(pivot));
    for (int later = step + 1; later < size; ++later)
      equations[later]->add(-(equations[later]->at(step) * over_pivot[step]), *equations[step], step,
                            size + height);
  }
  for (int step = size - 1; step >= 0; --step) {
    for (int earlier = 0; earlier < step; ++earlier)
      equations[earlier]->add(-(equations[earlier]->at(step) * over_pivot[step]), *equations[step], size,
                              size + height);
    for (int row = 0; row < height; ++row) {
      const Complex<double> value = equations[step]->at(size + row) * over_pivot[step];
      rows[step].parts[0][row] = value.real;
      rows[step].parts[1][row] = value.imaginary;
    }
  }
  return true;
}

inline bool invert_first_band(const bem::BandValues* matrix, int size, bool complex, bem::BandValues* rows) {
  return (complex ? invert_in_parts<2> : invert_in_parts<1>)(matrix, size, rows);
}

}  // namespace farfield::FARFIELD_BACKEND
