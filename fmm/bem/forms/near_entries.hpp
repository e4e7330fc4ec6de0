// Adds the blocks of pairs of elements into entries between functions.
#pragma once

#include "fmm/bem/forms/gauss_rules.hpp"

namespace farfield::bem {

/// One element's local functions against the trial functions of some triangles.
struct ElementRows {
  std::vector<int> columns;
  std::vector<double> values;  ///< For each column, local function and part.
};

/// Room that one thread uses again and again.
class RowMaker {
 public:
  /// It keeps references to all three. `trial` is the trial space by element.
  RowMaker(const Machine& machine, const PairJob& job, const ShareRuns& trial, int functions);

  [[nodiscard]] ElementRows rows_of(int element, std::span<const int> triangles);

  /// -1 for each function, between uses.
  std::vector<int> slot_of;

 private:
  const Machine* machine_;
  const PairJob* job_;
  const ShareRuns* trial_;
  std::vector<double> blocks_;
};

/// The exact integrals less the Gauss sums, over the near pairs. It is on the host.
Sparse near_corrections(const Machine& machine, const Form& form, const GaussRules& rules, double tolerance,
                        bool single);

}  // namespace farfield::bem
