#include "fmm/operators/operators.hpp"

#ifdef __linux__
#include <malloc.h>
#endif

#include <algorithm>
#include <cmath>

#include "fmm/operators/far_operators.hpp"
#include "fmm/operators/softened_operators.hpp"
#include "fmm/operators/wave_tables.hpp"
#include "kernels/range.hpp"
#include "kernels/wave_harmonics.hpp"

namespace farfield {
namespace {

/// A child's cell is its octant, and each child is a mirror image of the lowest.
Images children() {
  Images images{7};
  images.cells[0] = {0, 1, 2, 3, 4, 5, 6, 7};
  return images;
}

/// All but M2L.
template <class Real>
void add_near_tables(const BoxBasis& basis, const BoxBasis& child, Operators<Real>& operators) {
  const OperatorRequest& request = operators.request;
  const auto set = [&](int translation, const MatrixXd& matrix, TableSides sides, const Images& images = {}) {
    operators.tables[translation] =
        TableBuilder<Real>(request.shape, std::move(sides)).add(matrix, images).finish();
  };
  const std::vector<int>& own = basis.parities();
  const std::vector<int> plain = basis.harmonics().parities();
  if (request.order >= 0) {
    basis.in_harmonics(request.order, [&](int output, const MatrixXd& matrix) {
      if (output < 4) set(from_moments + output, matrix, {plain, own});
      set(to_series + output, matrix.transpose(), {own, plain});
    });
  }
  if (request.child_wavenumber) {
    const MatrixXd parent_in_child = child.of_parent(basis);
    set(multipole_to_multipole, parent_in_child, {child.parities(), own, 1, 8}, children());
    set(local_to_local, parent_in_child.transpose() / 2,
        {own, child.parities(), 8});  // The unit of length halves.
  }
  if (request.proxies) {
    const BoxSamples proxies =
        request.full_degree ? BoxSamples::on_shells(request.degree, *request.full_degree, !request.locals)
                            : basis.samples();
    for (int axis = 0; axis < 3; ++axis)
      operators.proxy_axes[axis].assign(proxies.points.col(axis).begin(), proxies.points.col(axis).end());
    const MatrixXd projection = basis.projection(request.full_degree ? &proxies : nullptr);
    const std::vector<int> points(projection.cols());
    set(multipole_to_proxies, projection, {own, points});
    set(proxies_to_local, projection.transpose(), {points, own});
  }
  if (!request.dense) {
    const MatrixXd turn = basis.after_turn({1, 2, 0});
    set(turn_multipole, turn, {own, own});
    set(turn_local_back, turn.transpose(), {own, own});
  }
}

/// Returns the basis.
template <class Real>
std::shared_ptr<const BoxBasis> add_far_tables(const DeviceSettings& settings, Operators<Real>& operators) {
  const OperatorRequest& request = operators.request;
  if (request.values == nullptr) {
    const auto [degree, full_degree] = std::pair{request.degree, request.full_degree};
    auto basis = std::make_shared<BoxBasis>(
        BoxHarmonics{degree, 0, full_degree.value_or(0)},
        full_degree ? BoxSamples::in_volume(degree) : BoxSamples::on_faces(degree));
    if (!request.far) return basis;
    host::Workers workers(settings);
    operators.tables[multipole_to_local] =
        far_table<Real>(*basis,
                        full_degree ? softened_matrices(*basis, request.softening, workers)
                                    : laplace_matrices(*basis, workers),
                        request.shape, workers);
    return basis;
  }
  const CheckedBasis checked = checked_basis(request, settings);
  if (!request.far) return operators.basis = checked.basis;
  if (request.dense) {
    operators.tables[multipole_to_local] = dense_far_table<Real>(checked, request, settings);
  } else {
    add_thin_tables(checked, settings, operators);
  }
  return operators.basis = checked.basis;
}

template <class Real>
void fill(Operators<Real>& operators, const Operators<Real>* child, const DeviceSettings& settings) {
  operators.tables.resize(first_factor);
  const std::shared_ptr<const BoxBasis> basis = add_far_tables(settings, operators);
  add_near_tables(*basis, child != nullptr && child->basis ? *child->basis : *basis, operators);
  operators.degree = basis->harmonics().degree;
  operators.harmonic_length =
      host::round_up(static_cast<int>(basis->harmonics().parities().size()), row_alignment);
  operators.row_length = host::round_up(basis->size(), row_alignment);
}

}  // namespace

double decay_slack(double decay) { return std::exp(decay); }

double allowed_error(int degree, std::complex<double> wavenumber) {
  const double digits = std::min(0.55 + 0.45 * degree, 1.2 + 0.385 * degree);
  const double rounding = 2e-14 * (1 + std::abs(wavenumber) / 4);
  return std::min(std::max(std::pow(10.0, -digits), rounding) * decay_slack(wavenumber.imag()), 0.1);
}

int likely_degree(int degree, std::complex<double> wavenumber) {
  // A fit to the degrees that the check settles on.
  const double digits = -std::log10(allowed_error(degree, wavenumber));
  const double decay = wavenumber.imag();
  const double oscillating = 1.6 * std::fabs(wavenumber.real()) +
                             1.2 * std::pow(digits, 2.0 / 3) * std::cbrt(std::fabs(wavenumber.real()));
  const double smooth =
      std::max(1.03 * degree + (1.4 + 0.07 * degree) * std::sqrt(std::min(decay, 4.0)), 1.5 * decay);
  return std::min(static_cast<int>(std::lround(std::cbrt(std::pow(smooth, 3) + std::pow(oscillating, 3)))),
                  +host::max_wave_degree);
}

template <class Real>
Operators<Real> make_operators(const OperatorRequest& request, const Operators<Real>* child,
                               const DeviceSettings& settings) {
  Operators<Real> operators;
  operators.request = request;
  fill(operators, child, settings);
#ifdef __GLIBC__
  // The work took several times the tables' memory, which the allocator would keep.
  malloc_trim(0);
#endif
  return operators;
}

template Operators<float> make_operators(const OperatorRequest&, const Operators<float>*,
                                         const DeviceSettings&);
template Operators<double> make_operators(const OperatorRequest&, const Operators<double>*,
                                          const DeviceSettings&);

}  // namespace farfield
