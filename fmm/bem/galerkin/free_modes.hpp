// The constants, or the rigid motions, that the conditions around a bounded region leave free.
#pragma once

#include "fmm/bem/galerkin/traces.hpp"

namespace farfield::bem {

class FreeModes {
 public:
  /// It keeps a reference.
  explicit FreeModes(const Traces& traces);

  /// Refuses loads that would move a solid along one of them.
  void check_balance(const Machine& machine, const std::vector<Complex>& known,
                     const std::optional<Incident>& incident) const;
  /// Adds a residual for each, which makes the equations regular.
  void anchor(WeakSystem& system) const;
  /// Leaves a solution that has none of any, by area.
  void take_out(std::vector<Complex>& coefficients) const;

 private:
  /// A translation and a rotation, of which a scalar has the first number.
  using Motion = std::array<double, 6>;

  /// The modes of one region are orthonormal over its corners, weighted by their shares of its area.
  struct Part {
    int region;
    std::vector<int> triangles;
    Point centre;
    double area;
    std::vector<Motion> modes;

    [[nodiscard]] Point at(const Motion& motion, const Point& point) const;
  };

  void find_modes(Part& part) const;
  /// Calls `visit(triangle, corner, component, weight, mode's value)`.
  template <class Visit>
  void for_corners(const Part& part, const Motion& motion, const Visit& visit) const;

  const Traces* traces_;
  std::vector<Part> parts_;
};

}  // namespace farfield::bem
