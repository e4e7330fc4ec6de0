// Some rows of a matrix as a multipole sum over Gauss points, plus corrections for the near pairs.
#pragma once

#include "fmm/bem/quadrature.hpp"

namespace farfield::bem {

/// The strengths and the field of a sum, on the device. The passes of a matrix share them.
struct SumArrays {
  Array<double> strengths[2];  ///< Charges and dipoles.
  Array<double> field[2];      ///< The potential and its gradient.
};

struct Pass {
  Plan plan;
  Sparse to_strengths[2] = {};
  Sparse from_field[2] = {};
  Sparse corrections = {};

  /// `y += gain A x`.
  void add(const Machine& machine, const double* x, double* y, Batch batch, double gain, SumArrays& arrays,
           std::vector<Phase>& seconds);

  [[nodiscard]] Pass adjoint(const Machine& machine) const;
  [[nodiscard]] std::size_t bytes() const;
};

struct PassJob {
  const Layers& layers;
  Layers::Kinds kinds;
  const Quadrature& quadrature;
  const RowSet& rows;
  double integral_tolerance;
  double sum_tolerance;
  Use use;
  /// If given, gets for each row what the pass would make of the static double layer's slope, for a density
  /// of 1.
  std::vector<double>* static_slopes;
};

Pass make_pass(const Machine& machine, const PassJob& job, std::vector<Phase>& seconds);

}  // namespace farfield::bem
