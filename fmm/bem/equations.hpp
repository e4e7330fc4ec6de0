// Solves any scheme's equations to the user's tolerance, tightening their matrices where they magnify errors.
#pragma once

#include "fmm/bem/gmres.hpp"

namespace farfield::bem {

class Equations {
 public:
  virtual ~Equations() = default;

  /// Makes the matrix anew, for equations that magnify its errors so much.
  virtual void set_up(double known_gain, Use use) = 0;
  /// `y = A x`, and the same for a rough inverse of `A`. Both are on the device.
  virtual void apply(const double* x, double* y, Batch batch) = 0;
  virtual void precondition(const double* x, double* y, Batch batch) = 0;
  /// The first call after each `set_up` has index 0.
  virtual std::vector<Complex> right_side(int index) = 0;
  /// How much a solution shows the equations to magnify errors. Both vectors are in this unit.
  [[nodiscard]] virtual double gain_of(std::span<const Complex> side, std::span<const Complex> unknowns,
                                       double unit) const = 0;
  /// Since the latest `set_up`.
  [[nodiscard]] virtual Stats stats() const = 0;

  int size = 0;
  int sides = 1;
  bool complex = false;
  double gain = 1;  ///< That is known beforehand.
  /// How much smaller still the least singular value may be, in directions that the matrix's errors do not
  /// reach. The iteration could stop before it met them.
  double weakness = 1;
  std::vector<Phase> seconds;  ///< That making them took.
};

struct Solved {
  std::vector<std::vector<Complex>> unknowns;
  std::vector<Convergence> progress;
  Stats stats;
};

Solved solve_equations(const Machine& machine, Equations& equations);

}  // namespace farfield::bem
