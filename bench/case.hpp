// One sum to be measured, and the arrays that a caller would hold for it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "farfield/plan.hpp"

namespace farfield::bench {

struct Case {
  Kernel kernel;
  Options options;
  std::filesystem::path file;  ///< Of sources and charges. Where it is empty, they are made as follows.
  std::string distribution = "cube";
  std::size_t size = 0;
  bool mixed_signs = true;
  int seed = 1;
  std::size_t targets = 0;  ///< Separate ones, from the same distribution; 0 for the sources themselves.
  double shift = 0;         ///< Of the separate targets, along x.
  bool single_input = false;
  bool single_results = false;
  bool resident = false;  ///< The arrays are in the memory of the plan's device.
  int repeats = 5;
  std::size_t samples = 300;  ///< Targets at which the error is measured.

  [[nodiscard]] std::optional<std::size_t> separate_targets() const {
    return targets > 0 ? std::optional(targets) : std::nullopt;
  }
  [[nodiscard]] std::size_t target_count() const { return separate_targets().value_or(size); }
  /// Of the positions, charges and results.
  [[nodiscard]] std::size_t array_bytes() const;
};

/// Numbers in one precision or the other: one of the two vectors is empty.
struct Array {
  std::vector<double> doubles;
  std::vector<float> floats;

  [[nodiscard]] std::size_t size() const { return doubles.size() + floats.size(); }
  double operator[](std::size_t index) const { return floats.empty() ? doubles[index] : floats[index]; }
  operator Numbers() const { return floats.empty() ? Numbers(doubles) : Numbers(floats); }
};

struct Cloud {
  Array sources;
  Array charges;
  Array separate_targets;

  [[nodiscard]] const Array& targets() const {
    return separate_targets.size() > 0 ? separate_targets : sources;
  }
};

struct Results {
  Array potential;
  Array gradient;
};

Cloud make_cloud(const Case& sum);

/// Zeros, so that their pages are in memory before any call is timed.
Results make_results(const Case& sum);

}  // namespace farfield::bench
