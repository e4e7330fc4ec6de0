// The translation operators of a level, as tables of matrices.
//
// Expansions are in the units of their own box, whose half width is 1. With `b` the box's basis, a multipole
// expansion is the sum of `q b(y)` over the sources, and a local expansion holds the potential's coefficients
// in `b`. The basis is real, so only M2L mixes the real and imaginary parts. The Laplace kernel has no scale,
// and one set serves every level. A softened kernel has one basis for all levels, and an M2L for each.
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <vector>

#include "fmm/kernel_spec.hpp"
#include "kernels/device_settings.hpp"
#include "kernels/layout.hpp"
#include "kernels/matrix_table.hpp"

namespace farfield {

class BoxBasis;

/// Beyond this the solid harmonics are too nearly dependent on a cube for double precision to gain.
inline constexpr int max_degree = 36;

/// An even number, so that no sample lies in a mirror plane. More samples gain no accuracy; with fewer, the
/// high degrees are too nearly dependent on them.
constexpr int samples_along_edge(int degree) { return 2 * ((degree + degree / 6 + 5) / 4); }

/// On the faces of a box.
constexpr int sample_count(int degree) { return 6 * samples_along_edge(degree) * samples_along_edge(degree); }

/// The same for a shell of proxy points that need not serve as samples, and so can be fewer.
constexpr int shell_edge(int degree) { return degree < 2 ? 1 : 2 * ((degree + degree / 8 + 4) / 4); }

/// Where the kernel decays by no more than this over a box's half width, its expansions are good throughout.
inline constexpr double widest_even_decay = 1.5;

/// How much less accurate than the others a box may be, whose far field has decayed beside the near one.
double decay_slack(double decay);

/// The relative error of a translation that a kernel with a scale is held to: what Laplace's has at this
/// degree.
double allowed_error(int degree, std::complex<double> wavenumber);

/// The degree of wave harmonics that is likely to reach it.
int likely_degree(int degree, std::complex<double> wavenumber);

enum Translation : int {
  from_moments,                  ///< For each input: from the harmonics' moments, which P2M gives.
  to_series = from_moments + 4,  ///< For each output: to the harmonics' coefficients, which L2P takes.
  multipole_to_multipole = to_series + outputs_up_to(2),  ///< From the level below.
  local_to_local,                                         ///< To it.
  multipole_to_local,
  multipole_to_proxies,  ///< To charges on the proxy points with the same far field.
  proxies_to_local,      ///< From the potential at the proxy points.
  turn_multipole,        ///< Into the frame whose axes are y, z, x.
  turn_local_back,
  first_factor  ///< Two for each of `factors`.
};

/// M2L at one offset and its mirror images, through a few columns. The first table takes an expansion to each
/// parity's part of them, and the second takes them to the target.
struct ThinTerm {
  int rank = 0;
  int length = 0;  ///< Of a row of the columns, real and then imaginary.
  int turns = 0;   ///< Frames in which it applies: 3, or 1 on the diagonal.
};

struct OperatorRequest {
  KernelValues values = nullptr;  ///< Null without a wavenumber.
  bool complex = false;
  std::complex<double> wavenumber = {};  ///< In the units of the box.
  int degree = 0;
  int order = 0;      ///< Of the derivatives that the leaves' tables give; -1 without leaves.
  bool dense = true;  ///< M2L is one table, which takes longer to make and less time to apply than factors.
  bool proxies = true;
  std::optional<std::complex<double>> child_wavenumber = 0;  ///< Empty on the lowest level.
  TableShape shape = {};
  /// With a value, the basis is that of polynomials.hpp, orthonormal throughout the box.
  std::optional<int> full_degree = {};
  Softening softening = {};  ///< In the units of the box.
  bool far = true;           ///< Whether it has M2L.
  bool locals = true;        ///< Whether any local expansion uses it.

  bool operator==(const OperatorRequest&) const = default;
};

template <class Real>
struct Operators {
  OperatorRequest request;
  std::shared_ptr<const BoxBasis> basis;  ///< Of a kernel with a scale, for the level above.
  int degree = 0;
  int harmonic_length = 0;  ///< Of a stored row of moments.
  int row_length = 0;       ///< Of one part of a stored expansion.
  std::vector<double> proxy_axes[3];
  std::vector<MatrixTable<Real>> tables;  ///< Those not asked for are empty.
  std::vector<ThinTerm> factors;
};

template <class Real>
using SharedOperators = std::shared_ptr<const Operators<Real>>;

/// `child` is the level below, unless that has these same operators. The result does not depend on the
/// threads.
template <class Real>
Operators<Real> make_operators(const OperatorRequest& request, const Operators<Real>* child,
                               const DeviceSettings& settings);

/// The same, from among those that the process has made before. It keeps all of Laplace's, and the latest
/// others.
template <class Real>
SharedOperators<Real> shared_operators(const OperatorRequest& request, const Operators<Real>* child,
                                       const DeviceSettings& settings);

}  // namespace farfield
