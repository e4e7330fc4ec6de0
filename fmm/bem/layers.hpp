// One matrix of the method, as integrand.hpp defines it, and how good it has to be.
#pragma once

#include "fmm/bem/surface.hpp"

namespace farfield::bem {

/// The errors that Gauss points may leave, each relative to the norm of its layer.
struct Allowance {
  double single;
  double tilted;  ///< The double layer and its adjoint, which vanish within a plane.
  double hypersingular;
  double waves;  ///< In following the wave across a triangle.
  double sum;    ///< The multipole sum's tolerance.
  /// The rows lie anywhere, so that each pair is held to its own size.
  bool pointwise = false;

  static Allowance of(double tolerance) { return {tolerance, tolerance, tolerance, tolerance, tolerance}; }
  static Allowance at_points(double tolerance) {
    return {tolerance, tolerance, tolerance, tolerance, tolerance / 2, true};
  }
  [[nodiscard]] double least() const { return std::min({single, tilted, hypersingular, waves}); }
};

struct Layers {
  std::shared_ptr<const Surface> surface;
  std::vector<Row> rows;
  std::vector<Column> columns;
  std::vector<Complex> diagonal = {};  ///< Added to the matrix, unless it is empty.

  /// Which of the weights are not all 0.
  struct Kinds {
    bool values = false;
    bool slopes = false;
    bool charges = false;
    bool dipoles = false;
    bool complex = false;  ///< The entries are.
  };

  [[nodiscard]] Kinds kinds() const;

  /// Whether row `i` is at the centroid of triangle `i`.
  [[nodiscard]] bool is_on_surface() const { return !rows.empty() && rows[0].own == 0; }

  /// Divides the weights so that the largest is about 1, and returns what the matrix was divided by. The
  /// diagonal stays.
  double normalise();

  /// A short band repeats its last row.
  [[nodiscard]] Band band_of(std::span<const int> some_rows) const;

  [[nodiscard]] Integrand integrand(double tolerance, bool slopes) const;
};

}  // namespace farfield::bem
