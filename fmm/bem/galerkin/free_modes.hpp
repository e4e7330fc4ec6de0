// The constants, or the rigid motions, of each bounded region.
//
// One that the conditions leave free gets an equation that anchors it. Along one that they hold, a solid's
// loads and reactions balance. A slender body's mesh shows that poorly, so what is left over is put on the
// supports.
#pragma once

#include "fmm/bem/galerkin/traces.hpp"

namespace farfield::bem {

class FreeModes {
 public:
  /// It keeps references to both.
  FreeModes(const Machine& machine, const Traces& traces);

  void anchor(WeakSystem& system) const;
  /// Refuses loads that would move a solid along a free one.
  void check_balance(const std::vector<Complex>& known, const std::optional<Incident>& incident) const;
  /// Changes a solution's reactions as little as will balance it. Throws where the mesh is too coarse for
  /// that.
  void balance(std::vector<Complex>& coefficients, const std::optional<Incident>& incident) const;
  /// Leaves a solution that has none of any free one, by area.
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
    std::vector<Motion> modes;  ///< The free ones.
    std::vector<Motion> held;   ///< These are orthonormal over the corners that a condition holds.

    [[nodiscard]] Point at(const Motion& motion, const Point& point) const;
  };

  void find_modes(Part& part) const;
  /// A point force, as a flux's coefficient over the whole of the part in which it lies.
  struct Load {
    const Part* part = nullptr;
    Point position = {};
    std::array<Complex, 3> force = {};
  };
  [[nodiscard]] Load load_of(const std::optional<Incident>& incident) const;
  /// The work of the tractions and the load along a motion, and a bound on its terms' sizes.
  [[nodiscard]] std::pair<Complex, double> work_along(const Part& part, const Motion& motion,
                                                      const std::vector<Complex>& coefficients,
                                                      const Load& load) const;
  [[nodiscard]] bool is_held(int triangle, int component) const;
  /// Calls `visit(triangle, corner, component, weight, mode's value)`.
  template <class Visit>
  void for_corners(const Part& part, const Motion& motion, const Visit& visit) const;

  const Machine* machine_;
  const Traces* traces_;
  std::vector<Part> parts_;
};

}  // namespace farfield::bem
