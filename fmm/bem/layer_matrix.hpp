// A matrix of layers, ready to be applied on a device.
//
// One pass serves nearly always. A row that lies very close to a Gauss point would lose its digits to that
// point's term, so such rows get a pass of their own, with other points.
#pragma once

#include "fmm/bem/pass.hpp"

namespace farfield::bem {

class LayerMatrix {
 public:
  /// The machine must outlive it.
  LayerMatrix(const Machine& machine, Layers layers, const Allowance& allowance, Use use = {});

  /// `gain` times the passes, plus `local`, which is on the host and has the matrix's size.
  LayerMatrix(const Machine& machine, std::vector<Pass> passes, double gain, const Sparse& local,
              bool complex, std::vector<Phase> seconds);

  /// `y = A x`, on the device. The vectors are complex if the matrix is.
  void apply(const double* x, double* y, Batch batch);
  /// Likewise `y += A x`.
  void add(const double* x, double* y, Batch batch);
  /// `A x` from the host to the host, for one vector or several.
  [[nodiscard]] std::vector<Complex> apply(std::span<const Complex> x);

  [[nodiscard]] LayerMatrix adjoint() const;
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] bool is_complex() const { return complex_; }
  [[nodiscard]] Stats stats() const;

 private:
  explicit LayerMatrix(const Machine& machine) : machine_(&machine) {}

  void add_passes(Layers& layers, Layers::Kinds kinds, const Allowance& allowance, Use use);

  const Machine* machine_;
  int rows_ = 0;
  int columns_ = 0;
  bool complex_ = false;
  double gain_ = 1;
  std::vector<Pass> passes_;
  Sparse local_;
  SumArrays arrays_;
  int products_ = 0;
  std::vector<Phase> seconds_;
};

/// Whether the static hypersingular layer in the matrix annihilates constants, and will be made to do so as
/// it is computed. Its error then shrinks with the density's variation.
bool annihilates_constants(const Layers& layers, Layers::Kinds kinds);

/// Where a dense matrix goes.
struct DenseView {
  double* matrix;
  std::size_t row_step;
  std::size_t column_step;
  int parts;
  bool conjugate;

  [[nodiscard]] double* entry(int row, int column) const {
    return matrix + (row * row_step + column * column_step) * parts;
  }
};

/// Every entry, integrated exactly.
void assemble_dense(const Machine& machine, const Layers& layers, double tolerance, const DenseView& view);

}  // namespace farfield::bem
