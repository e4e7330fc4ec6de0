// One sum to be measured, and the arrays that a caller would hold for it.
#pragma once

#include <complex>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "farfield/plan.hpp"

namespace farfield::bench {

using Complex = std::complex<double>;

struct Case {
  Kernel kernel;
  bool per_diameter = false;  ///< The kernel has `k` or `kappa` times the diameter of the cloud.
  Options options;
  std::filesystem::path file;  ///< Of sources and charges. Where it is empty, they are made as follows.
  std::string distribution = "cube";
  std::size_t size = 0;
  bool mixed_signs = true;
  bool charges = true;
  bool dipoles = false;
  bool complex_strengths = false;
  std::size_t sets = 1;
  int seed = 1;
  std::size_t targets = 0;  ///< Separate ones, from the same distribution; 0 for the sources themselves.
  double shift = 0;         ///< Of the separate targets, along x.
  bool single_input = false;
  bool single_results = false;
  bool resident = false;    ///< The arrays are in the memory of the plan's device.
  bool step = false;        ///< One call of `Plan::step`, rather than `set_points` and `evaluate`.
  bool with_setup = false;  ///< Each timed call makes its own plan and operators.
  int repeats = 5;
  std::size_t samples = 300;  ///< Targets at which the error is measured.

  [[nodiscard]] std::optional<std::size_t> separate_targets() const {
    return targets > 0 ? std::optional(targets) : std::nullopt;
  }
  [[nodiscard]] std::size_t target_count() const { return separate_targets().value_or(size); }
  [[nodiscard]] int thread_count() const;
  [[nodiscard]] bool complex_field() const { return complex_strengths || is_complex(kernel); }
  /// One set of real charges.
  [[nodiscard]] bool has_plain_charges() const { return !dipoles && !complex_strengths && sets == 1; }
  /// Their Laplace potential, and perhaps its gradient.
  [[nodiscard]] bool is_plain_laplace() const {
    return has_plain_charges() && std::holds_alternative<Laplace>(kernel) && !options.hessian;
  }
  /// The numbers that a target has for each set, in the potential, the gradient and the Hessian.
  [[nodiscard]] std::array<std::size_t, 3> output_widths() const {
    return {1, options.gradient ? 3U : 0U, options.hessian ? 9U : 0U};
  }
  /// Of the positions, strengths and results.
  [[nodiscard]] std::size_t array_bytes() const;
};

/// Numbers in one precision or the other: one of the two vectors is empty.
struct Array {
  std::vector<double> doubles;
  std::vector<float> floats;
  bool complex = false;  ///< Each number is a real part, and then an imaginary one.

  /// In numbers, real or complex.
  [[nodiscard]] std::size_t size() const { return (doubles.size() + floats.size()) / (complex ? 2 : 1); }
  /// An element of the vector.
  double operator[](std::size_t index) const { return floats.empty() ? doubles[index] : floats[index]; }
  [[nodiscard]] Complex number(std::size_t index) const {
    return complex ? Complex((*this)[2 * index], (*this)[2 * index + 1]) : (*this)[index];
  }
  operator Numbers() const;
};

/// Sets of strengths lie end to end.
struct Cloud {
  Array sources;
  Array charges;
  Array separate_targets = {};
  Array dipoles = {};

  /// Of the smallest ball that holds all the points and has the centre of their bounding box.
  [[nodiscard]] double diameter() const;
  [[nodiscard]] const Array& targets() const {
    return separate_targets.size() > 0 ? separate_targets : sources;
  }
};

/// The potential, the gradient and the Hessian.
using Results = std::array<Array, 3>;

Cloud make_cloud(const Case& sum);

/// With `k` or `kappa` multiplied by `factor`, or the softening divided by it.
Kernel scaled(Kernel kernel, double factor);

/// The case's kernel in the units of its cloud.
Kernel kernel_for(const Case& sum, const Cloud& cloud);

/// Zeros, so that their pages are in memory before any call is timed.
Results make_results(const Case& sum);

}  // namespace farfield::bench
