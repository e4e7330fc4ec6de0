// The answers that the engine is tested against: a plain serial sum that shares no code with it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bench/distributions.hpp"
#include "farfield/arrays.hpp"

namespace farfield::testing {

using bench::Point;
using bench::Points;

struct Problem {
  Points sources;
  std::vector<double> charges;
  std::optional<Points> targets = {};
};

/// In the measure of the tolerance.
struct Errors {
  double potential = 0;
  double gradient = 0;
  double own_gradient = 0;  ///< What 99% of the targets' gradients are within, each against its own.
};

class Oracle {
 public:
  /// Sums at every target, or at `most` of them, evenly spaced.
  explicit Oracle(const Problem& problem, std::size_t most = 1000);

  [[nodiscard]] Errors errors(const Field<double>& field) const;
  [[nodiscard]] Errors errors(const Field<float>& field) const;

 private:
  struct Sample {
    std::size_t target;
    long double field[4];
    long double uncancelled[2];
  };

  std::vector<Sample> samples_;
};

}  // namespace farfield::testing
