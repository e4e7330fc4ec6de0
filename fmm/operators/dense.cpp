// The build compiles this file for each instruction set, with Eigen's namespace renamed for each, or the
// linker would mix their code.
#include "fmm/operators/dense.hpp"

#include <Eigen/Core>

namespace farfield::FARFIELD_BACKEND {
namespace {

template <class T>
auto mapped(DenseView<const T> view) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(view.data, view.rows, view.columns, view.stride);
}

void multiply(DenseView<const double> a, DenseView<const double> b, double* product) {
  Eigen::Map<Eigen::MatrixXd>(product, a.rows, b.columns).noalias() = mapped(a) * mapped(b);
}

void subtract_product(DenseView<const std::complex<double>> matrix, const std::complex<double>* vector,
                      std::complex<double>* from) {
  Eigen::Map<Eigen::VectorXcd>(from, matrix.rows).noalias() -=
      mapped(matrix) * Eigen::Map<const Eigen::VectorXcd>(vector, matrix.columns);
}

}  // namespace

constinit const DenseRoutines dense = {multiply, subtract_product};

}  // namespace farfield::FARFIELD_BACKEND
