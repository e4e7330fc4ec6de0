// Calls a plan as an application would: on a case's host arrays, or on copies of them in a GPU's memory.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bench/case.hpp"

namespace farfield::bench {

class Caller {
 public:
  /// `cloud` and `results` must outlive it.
  Caller(const Case& sum, const Plan& plan, const Cloud& cloud, Results& results);

  /// From raw points to results, tree included.
  void run_sum(Plan& plan) const;

  /// Brings the latest results into `results`, if they are elsewhere.
  void fetch_results() const;

 private:
  Numbers placed(Numbers on_host);

  int gpu_;  ///< That holds the arrays, or -1.
  std::vector<std::shared_ptr<void>> copies_;
  bool step_;
  Results& results_;
  Numbers sources_;
  std::optional<Numbers> targets_;
  Strengths strengths_;
  FieldNumbers field_;
};

}  // namespace farfield::bench
