// The two products that take most of the set-up's time, by Eigen compiled for the best instruction set.
#pragma once

#include <complex>
#include <cstddef>

namespace farfield {

/// Column-major, with `stride` from column to column.
template <class T>
struct DenseView {
  T* data;
  std::ptrdiff_t rows;
  std::ptrdiff_t columns;
  std::ptrdiff_t stride;
};

struct DenseRoutines {
  void (*multiply)(DenseView<const double> a, DenseView<const double> b, double* product);
  void (*subtract_product)(DenseView<const std::complex<double>> matrix, const std::complex<double>* vector,
                           std::complex<double>* from);
};

// clang-format off
namespace cpu_baseline { extern const DenseRoutines dense; }
namespace cpu_avx2 { extern const DenseRoutines dense; }
// clang-format on

inline const DenseRoutines& dense() {
#ifdef FARFIELD_WITH_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return cpu_avx2::dense;
#endif
  return cpu_baseline::dense;
}

template <class Matrix>
DenseView<const typename Matrix::Scalar> view_of(const Matrix& matrix) {
  static_assert(!Matrix::IsRowMajor);
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()};
}

}  // namespace farfield
