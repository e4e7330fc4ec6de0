// The answers for the vector kernels: textbook formulas, with every derivative by central differences.
#pragma once

#include "tests/support/oracle.hpp"

namespace farfield::testing {

struct VectorProblem {
  Kernel kernel;
  Points sources;
  std::vector<Complex> charges;
  std::vector<Complex> stresslets = {};
  Points normals = {};
  std::optional<Points> targets = {};
};

class VectorOracle {
 public:
  /// Sums at so many targets, evenly spaced.
  VectorOracle(const VectorProblem& problem, std::size_t samples);

  /// The worst relative L2 error among the outputs that the field has.
  [[nodiscard]] double error(const Field<Complex>& field) const;

 private:
  std::vector<std::size_t> targets_;
  Field<Complex> exact_;
};

}  // namespace farfield::testing
