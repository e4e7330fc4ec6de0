// The field on the surface in Galerkin's scheme, for a scalar or an elastic kernel.
//
// The coefficients are a constant flux on each triangle, and then a value at each vertex. Fluxes are
// multiplied by the single layer's norm, so that the two are of one size. Residual `i` is tested with
// coefficient `i`'s function.
#pragma once

#include "fmm/bem/galerkin/weak_system.hpp"
#include "fmm/bem/problem.hpp"

namespace farfield::bem {

struct Traces {
  Traces(const Problem& its_problem, const std::shared_ptr<const Surface>& its_surface);

  [[nodiscard]] int flux_at(int triangle, int component = 0) const {
    return triangle * components + component;
  }
  [[nodiscard]] int value_at(int triangle, int corner, int component = 0) const {
    return (surface.size() + problem.mesh.triangles()[triangle][corner]) * components + component;
  }
  [[nodiscard]] int size() const { return values.size; }

  /// On the pieces that have a double layer.
  [[nodiscard]] Space closed(const Space& space, double factor = 1) const;
  /// The single and the double layer that make the field in the domain, with no test space.
  [[nodiscard]] std::array<Form, 2> layers() const;
  /// Whether a triangle's condition mostly fixes this component of the value, so that its flux is the
  /// unknown.
  [[nodiscard]] bool holds_value(int triangle, int component) const;

  /// A system with its known coefficients and its `expand`, and the coefficients that are its unknowns.
  [[nodiscard]] std::pair<WeakSystem, std::vector<int>> constrained() const;

  const Problem& problem;
  const Surface& surface;
  Form kernel;
  int components;
  double flux_unit;  ///< The caller's flux, for a coefficient of 1.
  Space fluxes;
  Space values;
  /// For each piece. A sheet has none, nor has a body that is moved rigidly in the open, where it makes no
  /// field.
  std::vector<bool> has_double_layer;
};

/// Each adds its forms and its equations to a system that is constrained.
void add_scalar_equations(const Machine& machine, const Traces& traces, const std::vector<int>& unknowns,
                          WeakSystem& system);
void add_elastic_equations(const Machine& machine, const Traces& traces, const std::vector<int>& unknowns,
                           WeakSystem& system);

/// What an incident field adds to each of their residuals.
void add_scalar_incident(const Machine& machine, const Traces& traces, const Incident& incident,
                         double tolerance, std::vector<Complex>& residuals);
void add_elastic_incident(const Machine& machine, const Traces& traces, const Incident& incident,
                          double tolerance, std::vector<Complex>& residuals);

}  // namespace farfield::bem
