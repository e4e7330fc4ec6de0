// A layer between two spaces, in the surface's units. It serves Galerkin's scheme, linear densities and
// vector kernels; constant scalar densities at points have closed forms, and are layers.hpp's.
#pragma once

#include "fmm/bem/forms/space.hpp"
#include "fmm/bem/layer_matrix.hpp"

namespace farfield::bem {

struct Form {
  /// Of the kernel itself, with neither space set.
  Form(std::shared_ptr<const Surface> its_surface, const Kernel& kernel);

  /// With the kernel differentiated at the test element, or at the triangle. Maxwell's has its curl for
  /// either.
  [[nodiscard]] Form layer(bool slope, bool dipole) const;
  [[nodiscard]] Form between(Space its_test, Space its_trial) const;
  /// Its test elements are these, in the caller's coordinates: each once, or once along each axis.
  [[nodiscard]] Form at_points(std::span<const Point> its_points, bool along_each_axis) const;
  [[nodiscard]] Form at_centroids() const;

  [[nodiscard]] std::span<const Panel> elements() const {
    return integrals.at_points ? *points : surface->panels;
  }
  [[nodiscard]] bool is_empty() const { return test.shares.empty() || trial.shares.empty(); }
  [[nodiscard]] Complex electric() const { return {integrals.electric[0], integrals.electric[1]}; }
  /// `subtracted` is as in the job, and must outlive it.
  [[nodiscard]] PairJob pair_job(double tolerance, const int* subtracted = nullptr) const;

  std::shared_ptr<const Surface> surface;
  Integrals integrals;
  std::shared_ptr<const std::vector<Panel>> points;
  Space test;
  Space trial;
  std::vector<double> magnetic;  ///< For each element, if the integrals are.
};

/// The shear modulus or the viscosity, and 1 for any other kernel.
double modulus_of(const Kernel& kernel);
/// `1 - 2 nu`, and 0 for any other kernel.
double softness_of(const Kernel& kernel);

/// How good a form's matrix has to be.
struct Demand {
  double tolerance;  ///< For the Gauss rules.
  double sum;
  /// A kernel like `1 / r` is measured against its norm on a surface this wide. 0 stands for each triangle's
  /// own width, and suits a matrix that will be inverted.
  double width = 0;

  /// For values at points, each of which is held to its own size.
  static Demand at_points(double tolerance) { return {tolerance, tolerance / 2}; }
};

/// `gain` times the form, as a multipole sum over Gauss points, plus corrections.
LayerMatrix matrix_of(const Machine& machine, const Form& form, const Demand& demand, Use use,
                      double gain = 1);

/// Every entry times `gain`, to about this tolerance. A GPU sums all pairs while the host corrects the near
/// ones.
void assemble_dense(const Machine& machine, const Form& form, double tolerance, double gain,
                    const DenseView& view);

/// The far field of the trial function with these coefficients, in the surface's units. Maxwell's has three
/// numbers for each direction.
std::vector<Complex> far_field_of(const Machine& machine, const Form& form,
                                  std::span<const Complex> coefficients, std::span<const Point> directions);

}  // namespace farfield::bem
