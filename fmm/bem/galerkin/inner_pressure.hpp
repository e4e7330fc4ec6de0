// What the equations of an incompressible medium lack.
//
// A traction along the normals of a closed piece moves nothing, so the velocities cannot decide it. But the
// layers must make no field within a body, and so no pressure: that is one more equation for each. Where
// every wall of a region fixes the flow through it, the pressure is truly free, and its mean over the outer
// wall is set to 0.
#pragma once

#include "fmm/bem/galerkin/traces.hpp"

namespace farfield::bem {

class InnerPressure {
 public:
  /// Adds those equations, unless the medium is compressible enough to do without. It keeps a reference to
  /// `traces`.
  InnerPressure(const Traces& traces, const std::vector<int>& unknowns, WeakSystem& system);

  void add_incident(const Incident& incident, std::vector<Complex>& residuals) const;

 private:
  /// Adds the last residual to the equations of these triangles, as a velocity along their normals.
  void push_outward(const std::vector<int>& triangles, double factor, WeakSystem& system) const;
  void level_pressures(const std::vector<std::vector<int>>& pieces, WeakSystem& system) const;

  const Traces* traces_;
  std::vector<bool> is_unknown_;
  std::vector<Point> points_;  ///< One within each body, in the caller's units.
  int first_residual_;
};

}  // namespace farfield::bem
