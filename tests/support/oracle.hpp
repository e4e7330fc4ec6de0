// The answers that the engine is tested against: a plain serial sum that shares no code with it.
#pragma once

#include <complex>
#include <cstddef>
#include <optional>
#include <vector>

#include "bench/distributions.hpp"
#include "farfield/arrays.hpp"
#include "farfield/kernels.hpp"

namespace farfield::testing {

using bench::Point;
using bench::Points;
using Complex = std::complex<double>;

struct Problem {
  Points sources;
  std::vector<double> charges;
  std::optional<Points> targets = {};
  Kernel kernel = Laplace{};
  std::vector<Complex> complex_charges = {};  ///< In place of the real ones.
  std::vector<Complex> dipoles = {};          ///< Three for each source.
};

/// In the measure of the tolerance.
struct Errors {
  double potential = 0;
  double gradient = 0;
  double hessian = 0;
  double own_gradient = 0;  ///< What 99% of the targets' gradients are within, each against its own.
};

class Oracle {
 public:
  /// Sums at every target, or at `most` of them, evenly spaced.
  explicit Oracle(const Problem& problem, std::size_t most = 1000, bool hessian = false);

  template <class T>
  [[nodiscard]] Errors errors(const Field<T>& field) const {
    const auto widened = [](const std::vector<T>& values) {
      return std::vector<Complex>(values.begin(), values.end());
    };
    return errors_of({widened(field.potential), widened(field.gradient), widened(field.hessian)});
  }

 private:
  struct Sample {
    std::size_t target;
    std::complex<long double> field[13];
    long double uncancelled[3];
  };

  [[nodiscard]] Errors errors_of(const Field<Complex>& field) const;

  std::vector<Sample> samples_;
};

}  // namespace farfield::testing
