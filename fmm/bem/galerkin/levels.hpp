// What can dwarf the rest of a solution and yet tell nothing: a constant, a rigid motion, or the pressure of
// the air.
//
// In a bounded region of a solid, each solves the equations exactly, and is taken out of the conditions
// beforehand. What the solution then still has of them magnifies the errors in the rest.
#pragma once

#include "fmm/bem/galerkin/traces.hpp"

namespace farfield::bem {

class Levels {
 public:
  /// Takes them out of the system's known coefficients.
  Levels(const Traces& traces, WeakSystem& system);

  /// The size of some coefficients, over that of what is left without their levels.
  [[nodiscard]] double over_rest(const std::vector<Complex>& coefficients) const;
  void put_back(std::vector<Complex>& coefficients) const;

  std::vector<EvenField> fields;  ///< What was taken out of each region.

 private:
  using Vector = std::vector<Complex>;

  /// One region's coefficients, and each level's numbers there.
  struct Part {
    std::vector<int> places;
    std::vector<Vector> levels;
  };

  [[nodiscard]] static Part part_of(const Traces& traces, const std::vector<int>& triangles,
                                    std::vector<int>& slot_of);
  /// Returns the amount of each plain level.
  Vector take_out(const Part& part, std::vector<Vector> levels, const Sparse& expand,
                  const std::vector<int>& slot_of, Vector& known);

  std::vector<Part> parts_;  ///< Their levels are orthonormal.
  Vector taken_;
};

}  // namespace farfield::bem
