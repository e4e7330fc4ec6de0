// The work of integrating one test element against one triangle. Lengths are in the surface's unit, and a
// solid's shear modulus is 1.
//
// A test element is a triangle, or a point: a panel without extent, whose area is 1 and whose normal is the
// direction of any slope. Each element has a few local functions, and a pair has a block of entries with a
// row for each of the test element's and a column for each of the triangle's.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "fmm/bem/rules.hpp"
#include "kernels/device_settings.hpp"

namespace farfield::bem {

enum class Family { scalar, elastic, maxwell };

/// A vector kernel has three local functions for each of the first two kinds, with the component running
/// fastest.
enum class Basis {
  constant,
  linear,  ///< The barycentric coordinates.
  rwg      ///< `x - corner`, for each corner.
};

/// What is integrated.
struct Integrals {
  Family family = Family::scalar;
  /// The kernel is differentiated along the test element's normal, and along the triangle's. In a solid these
  /// are tractions. With both, a scalar kernel between triangles is integrated by parts.
  bool slope = false;
  bool dipole = false;
  bool at_points = false;
  Basis test = Basis::constant;
  Basis trial = Basis::constant;
  double wavenumber[2] = {};
  double softness = 0;   ///< `1 - 2 nu`.
  bool traction = true;  ///< Or a solid's slope is the plain derivative.
  /// Maxwell's entries are `electric` times those of the kernel, plus each element's own weight times those
  /// of the kernel's curl. With `rotated`, those are tested with `n x f`.
  double electric[2] = {};
  bool magnetic = false;
  bool rotated = false;

  [[nodiscard]] constexpr bool has_waves() const { return wavenumber[0] != 0 || wavenumber[1] != 0; }
  [[nodiscard]] constexpr bool by_parts() const {
    return family == Family::scalar && slope && dipole && !at_points;
  }
  [[nodiscard]] constexpr int parts() const {
    return family == Family::maxwell || wavenumber[0] != 0 ? 2 : 1;
  }
  [[nodiscard]] constexpr int functions(Basis basis) const {
    return basis == Basis::rwg ? 3 : (basis == Basis::linear ? 3 : 1) * (family == Family::scalar ? 1 : 3);
  }
  [[nodiscard]] constexpr int rows() const { return functions(test); }
  [[nodiscard]] constexpr int columns() const { return functions(trial); }
  [[nodiscard]] constexpr int block_size() const { return rows() * columns() * parts(); }

  /// The kernel is integrated against 1, or against each barycentric coordinate.
  [[nodiscard]] constexpr int shapes(Basis basis) const {
    return basis == Basis::constant || (by_parts() && !has_waves()) ? 1 : 3;
  }
  [[nodiscard]] constexpr bool has_gradient() const {
    return family == Family::maxwell && (magnetic || at_points);
  }
  /// The real numbers in one value of the kernel.
  [[nodiscard]] constexpr int values() const {
    return family == Family::elastic ? 9 : has_gradient() ? 8 : has_waves() ? 2 : 1;
  }
  /// How much less a pair counts for lying this far apart. A point is held to its own field's size.
  [[nodiscard]] double decay_over(double gap) const {
    return at_points || wavenumber[1] == 0 ? 1 : std::exp(std::clamp(wavenumber[1] * gap, 0.0, 100.0));
  }
  /// The kernel grows as `1 / r` to this power.
  [[nodiscard]] constexpr int power() const {
    return by_parts() ? 1 : 1 + (slope || has_gradient() ? 1 : 0) + (dipole ? 1 : 0);
  }
};

inline constexpr int largest_block = 81;

struct PairJob {
  Integrals integrals;
  const Panel* elements = nullptr;
  const Panel* panels = nullptr;
  const double* magnetic = nullptr;  ///< For each element.
  const TriangleRule* rules = nullptr;
  const LineRules* line_rules = nullptr;
  double tolerance = 0;  ///< Beside the pair's own size.
  double resolution = 0;
  /// For each triangle, the rule whose sum is taken out of the integrals. Null where none is.
  const int* subtracted = nullptr;
};

/// One local function's part in a function of the whole mesh.
struct Share {
  int element;
  int local;
  int function;
  double factor;
};

/// All pairs of triangles by one rule. `shares` are the trial space's, in the order of its functions.
struct DenseJob {
  Integrals integrals;
  std::span<const Panel> panels;
  std::span<const double> magnetic;
  std::span<const TriangleRule::Node> nodes;
  std::span<const int> share_begin;
  std::span<const Share> shares;
  /// Gets the rows of so many triangles' local functions, on the host.
  std::function<void(int first, int count, const double* rows)> take;
};

struct FormLoops {
  /// Sets a block for each of the triangles. Returns one that it gave up on, for lying too close, or else -1.
  int (*integrate)(const PairJob&, int element, std::span<const int> triangles, double* blocks) = nullptr;

  /// For each direction of the band and each of four sets, adds up `strength exp(-i k direction . point)`.
  void (*radiate)(std::complex<double> wavenumber, std::span<const Vector3> points,
                  const std::complex<double>* strengths, const Band&, BandValues* sums) = nullptr;
};

}  // namespace farfield::bem
