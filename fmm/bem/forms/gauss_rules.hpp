// The Gauss points that stand for a form's triangles, and the pairs for which they will not do.
//
// Each triangle has the plainest rule, or a finer one where a wave turns too far across it. A pair is near
// within a number of radii that follows from the plainest rule.
#pragma once

#include "fmm/bem/forms/form.hpp"

namespace farfield::bem {

class GaussRules {
 public:
  /// `plainest` is an index into `triangle_rules()`.
  GaussRules(const Form& form, const Demand& demand, int plainest);

  /// The one for which `cost(points, near pairs)` is least, or that the options name. Both are for each
  /// triangle.
  static GaussRules cheapest(const Machine& machine, const Form& form, const Demand& demand,
                             const std::function<double(double, double)>& cost);

  /// Those of the trial space.
  void near_triangles(const Panel& element, std::vector<int>& near) const;
  /// About how many an element has.
  [[nodiscard]] double likely_near() const;
  /// Gauss points that lie close to another element's make large terms, which the corrections take out again.
  /// This is the largest, beside the size of a whole block.
  [[nodiscard]] double largest_term(int element) const;

  int plainest;
  std::vector<int> rule_of;  ///< For each triangle.

 private:
  const Form* form_;
  std::vector<bool> in_trial_;
  double radii_ = 0;
  double decayed_distance_ = 0;
};

/// For each triangle, the first rule from `plainest` on that follows the wave to this tolerance.
std::vector<int> rules_for_waves(const Form& form, double tolerance, int plainest = 0);

}  // namespace farfield::bem
