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

  /// `y = A x`, on the device. The vectors are complex if the matrix is.
  void apply(const double* x, double* y, Batch batch);
  /// The same from the host to the host, for one vector or several.
  [[nodiscard]] std::vector<Complex> apply(std::span<const Complex> x);

  [[nodiscard]] LayerMatrix adjoint() const;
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
  Sparse diagonal_;
  SumArrays arrays_;
  int products_ = 0;
  std::vector<Phase> seconds_;
};

/// Whether the static hypersingular layer in the matrix annihilates constants, and will be made to do so as
/// it is computed. Its error then shrinks with the density's variation.
bool annihilates_constants(const Layers& layers, Layers::Kinds kinds);

/// Every entry, integrated exactly. Entry `(i, j)` goes to `matrix[(i * row_step + j * column_step) *
/// parts]`.
struct DenseView {
  double* matrix;
  std::size_t row_step;
  std::size_t column_step;
  int parts;
  bool conjugate;
};

void assemble_dense(const Machine& machine, const Layers& layers, double tolerance, const DenseView& view);

}  // namespace farfield::bem
