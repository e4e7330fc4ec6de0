// Some rows of a matrix as a multipole sum over Gauss points, plus corrections for the near pairs.
#pragma once

#include "fmm/bem/quadrature.hpp"

namespace farfield::bem {

/// The strengths and the field of a sum, on the device. The passes of a matrix share them.
struct SumArrays {
  Array<double> strengths[2];  ///< Charges, and dipoles or stresslets.
  Array<double> field[3];      ///< The potential, its gradient and a solid's pressure.
  Array<double> slopes;

  [[nodiscard]] std::size_t bytes() const;
};

/// What a solid has in place of dipoles and gradients.
struct Tractions {
  Array<double> normals[2] = {};  ///< At the sources and at the targets, where they are needed.
  Sparse from_field[2] = {};      ///< The slopes, from the gradient and from the pressure.

  /// Slopes along the targets' normals, which are tractions or else plain derivatives.
  void find_slopes(const Machine& machine, bool traction);
};

struct Pass {
  Plan plan;
  Sparse to_strengths[2] = {};
  Sparse from_field[2] = {};
  Sparse corrections = {};
  int sets = 1;  ///< In the sum, for each vector.
  Tractions tractions = {};

  /// `y += gain A x`.
  void add(const Machine& machine, const double* x, double* y, Batch batch, double gain, SumArrays& arrays,
           std::vector<Phase>& seconds);

  [[nodiscard]] Pass adjoint(const Machine& machine) const;
  [[nodiscard]] std::size_t bytes() const;
};

/// The sum's points, of which the targets may be the sources.
struct SumPoints {
  const std::vector<Point>& sources;
  const std::vector<Point>& targets;
};

/// Makes a plan, and calls `meanwhile`: while a GPU builds its tree, or after the CPU has, which may refuse.
Plan plan_beside(const Machine& machine, const Kernel& kernel, const farfield::Options& options,
                 SumPoints points, const std::function<void()>& meanwhile);

/// The scalar kernel of a surface.
Kernel scalar_kernel(Complex wavenumber);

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
