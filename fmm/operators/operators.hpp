// The translation operators of one degree, as tables of matrices.
//
// Expansions are in the units of their own box, whose half width is 1. The Laplace kernel has no scale, so
// one set serves every level. With `b` the box's basis, a multipole expansion is the sum of `q b(y)` over the
// sources, and a local expansion holds the potential's coefficients in `b`.
#pragma once

#include <vector>

#include "kernels/device_settings.hpp"
#include "kernels/matrix_table.hpp"

namespace farfield {

/// Beyond this the harmonics are too nearly dependent on a cube for double precision to gain.
inline constexpr int max_degree = 36;

/// An even number, so that no sample lies in a mirror plane. More samples gain no accuracy; with fewer, the
/// high degrees are too nearly dependent on them.
constexpr int samples_along_edge(int degree) { return 2 * ((degree + degree / 6 + 5) / 4); }

/// The samples also serve as a box's proxy points.
constexpr int sample_count(int degree) { return 6 * samples_along_edge(degree) * samples_along_edge(degree); }

enum Translation : int {
  harmonics_to_multipole,  ///< From the plain harmonics' moments, which P2M gives.
  multipole_to_multipole,
  multipole_to_local,
  local_to_local,
  local_to_harmonics,    ///< To the plain harmonics' coefficients, which L2P takes.
  multipole_to_proxies,  ///< To charges on the proxy points with the same far field.
  proxies_to_local,      ///< From the potential at the proxy points.
  translation_count
};

template <class Real>
struct Operators {
  int degree = 0;
  TableShape shape;
  int row_length = 0;  ///< Of a stored expansion.
  int proxy_row_length = 0;
  std::vector<double> proxy_axes[3];
  std::vector<Real> recurrence;
  std::vector<Real> signs;  ///< A row for each reflection, as long as the longer of those two.
  MatrixTable<Real> tables[translation_count];
};

/// Kept for the life of the process. The result does not depend on the threads.
template <class Real>
const Operators<Real>& laplace_operators(int degree, TableShape shape, const DeviceSettings& settings);

}  // namespace farfield
