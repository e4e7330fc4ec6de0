// The work of the host's SIMD loops. Lengths are in the surface's unit.
//
// Every matrix of the method has the entries
//
//   A[i][j] = (value_i + slope_i direction_i . grad_x) (charge_j + dipole_j normal_j . grad_y) G(x_i, y),
//
// integrated over triangle `j`. So one matrix holds any mix of the four layers, and costs one pass.
#pragma once

#include <array>
#include <complex>
#include <span>

#include "fmm/bem/sparse.hpp"

namespace farfield::bem {

using Vector3 = std::array<double, 3>;

struct Panel {
  std::array<Vector3, 3> corners;
  Vector3 centroid;
  Vector3 normal;
  double area;
  double radius;  ///< From the centroid to the farthest corner.
};

struct Row {
  Vector3 point = {};
  Vector3 direction = {};
  std::complex<double> value = {};
  std::complex<double> slope = {};
  int own = -1;  ///< The triangle whose centroid it is.
};

struct Column {
  std::complex<double> charge = {};
  std::complex<double> dipole = {};
};

/// Rows as a structure of arrays.
struct Band {
  double point[3][band_height];
  double direction[3][band_height];
  double value[2][band_height];
  double slope[2][band_height];
  double own[band_height];
};

/// Gauss-Legendre nodes and weights on [0, 1]. Those of the `n`-point rule start at `n (n - 1) / 2`.
struct LineRules {
  static constexpr int most_points = 32;
  double nodes[most_points * (most_points + 1) / 2];
  double weights[most_points * (most_points + 1) / 2];
};

/// The sources of the multipole sum. Triangle `j` has those from `begin[j]` to `begin[j + 1]`.
struct GaussPoints {
  const int* begin = nullptr;
  const Vector3* points = nullptr;
  const double* weights = nullptr;
};

struct Integrand {
  const Panel* panels = nullptr;
  const Column* columns = nullptr;
  const LineRules* line_rules = nullptr;
  std::complex<double> wavenumber = {};
  double tolerance = 0;
  double resolution = 0;  ///< A point nearer than this to a triangle's plane lies in it.
  bool slopes = false;    ///< Whether any row has one.
  GaussPoints subtracted = {};
};

struct BandValues {
  double parts[2][band_height];
};

struct HostLoops {
  /// The entries of a band in these columns, less their Gauss sums if there are any. Where `static_sums` is
  /// given, it adds there the same for the static kernel with all slopes and dipoles 1, and nothing else.
  void (*integrate)(const Integrand&, const Band&, std::span<const int> columns, BandValues* entries,
                    double* static_sums) = nullptr;

  /// Sets `rows` to the first `bands` bands of the inverse of a matrix, or returns false. Band `b` of either
  /// is `size` entries from `b * size` on. `size` is a multiple of the bands' height.
  bool (*invert)(const BandValues* matrix, int size, int bands, bool complex, BandValues* rows) = nullptr;
};

}  // namespace farfield::bem
