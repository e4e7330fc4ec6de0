#include "fmm/operators/box_harmonics.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "kernels/polynomials.hpp"
#include "kernels/wave_harmonics.hpp"

namespace farfield {
namespace {

host::RadialPlan radial_plan(const BoxHarmonics& harmonics) {
  const std::complex<double> square = harmonics.wavenumber * harmonics.wavenumber;
  return {harmonics.degree, {square.real(), square.imag()}, 1e-17};
}

/// `read` of each function at the points, each of which is moved by `step` along `axis`.
template <class T, class Read>
MatrixXd tabulate(const BoxHarmonics& harmonics, const PointRows& points, int axis, T step, Read read) {
  const std::vector<double> recurrence = host::harmonic_recurrence<double>(harmonics.degree);
  const host::RadialPlan plan = radial_plan(harmonics);
  const std::vector<double> table = plan.table<double>();
  const host::WaveHarmonics<double> waves{{harmonics.degree, recurrence.data()}, plan, table.data()};
  MatrixXd values(std::ssize(harmonics.parities()), points.rows());
  for (Eigen::Index point = 0; point < points.rows(); ++point) {
    T position[3][1] = {{points(point, 0)}, {points(point, 1)}, {points(point, 2)}};
    position[axis][0] += step;
    T weight[1][1] = {{1}};
    const auto keep = [&](int /*row*/, int index, T value) { values(index, point) = read(value); };
    harmonics.wavenumber == 0.0
        ? host::Polynomials<double>{waves.solid, harmonics.full_degree}.moments(position, weight, keep)
        : waves.moments(position, weight, keep);
  }
  return values.transpose();
}

double log_factorial(int n) {
  double sum = 0;
  for (int factor = 2; factor <= n; ++factor) sum += std::log(factor);
  return sum;
}

}  // namespace

std::vector<int> BoxHarmonics::parities() const {
  std::vector<int> degrees(radial_plan(*this).families(), degree);
  for (int lower = full_degree - 2; lower >= 0; lower -= 2) degrees.push_back(lower);
  std::vector<int> list;
  for (const int highest : degrees) {
    for (int n = 0; n <= highest; ++n) {
      for (int m = -n; m <= n; ++m) list.push_back(host::harmonic_parity(n, m));
    }
  }
  return list;
}

std::vector<host::Run> BoxHarmonics::groups() const {
  std::vector<host::Run> list;
  const auto add = [&](int family_start, int n) {
    list.push_back({family_start + n * n, family_start + host::harmonic_count(n)});
  };
  for (int n = 0; n <= degree; ++n) add(0, n);
  for (int total = 2; total <= full_degree; ++total) {
    int start = host::harmonic_count(degree);
    for (int family = 1; 2 * family <= total; ++family) {
      add(start, total - 2 * family);
      start += host::harmonic_count(full_degree - 2 * family);
    }
  }
  return list;
}

MatrixXd BoxHarmonics::at(const PointRows& points) const {
  return tabulate(*this, points, 0, 0.0, [](double value) { return value; });
}

MatrixXd BoxHarmonics::slopes_at(const PointRows& points, int axis) const {
  // A small imaginary step gives the derivative without a difference, and so to rounding.
  constexpr double step = 0x1p-60;
  return tabulate(*this, points, axis, std::complex<double>(0, step),
                  [](std::complex<double> value) { return value.imag() / step; });
}

Eigen::VectorXd BoxHarmonics::importance() const {
  constexpr double distance = 3;
  Eigen::VectorXd sizes(host::harmonic_count(degree));
  std::vector<double> logs(2 * degree + 1);
  for (int n = 0; n <= 2 * degree; ++n) logs[n] = log_factorial(n);
  // The outgoing radial functions, over their leading terms at 0, and over the decay up to the box's face.
  const std::complex<double> phase = std::complex<double>(0, distance) * wavenumber;
  std::complex<double> outgoing = std::exp(-wavenumber.imag());
  std::complex<double> next = outgoing * (1.0 - phase);
  for (int n = 0; n <= degree; ++n) {
    for (int m = 0; m <= n; ++m) {
      // From a leading coefficient of 1 to the norm that the addition theorem has.
      const double norm =
          std::exp(logs[2 * n] - logs[n] - (logs[n - m] + logs[n + m]) / 2 - n * std::numbers::ln2);
      sizes[host::harmonic_index(n, m)] = sizes[host::harmonic_index(n, -m)] =
          std::abs(outgoing) * norm * std::pow(distance, -n) * std::sqrt((m > 0 ? 2.0 : 1.0) / (2 * n + 1));
    }
    outgoing = std::exchange(next, next + phase * phase * outgoing / ((2.0 * n + 1) * (2 * n + 3)));
  }
  // In a small box far from the sources the lowest degrees are tiny, and yet they are all of the derivatives.
  sizes.head(host::harmonic_count(std::min(degree, 3))) *= std::min(1 + 1 / std::norm(wavenumber), 1e100);
  return sizes.replicate(radial_plan(*this).families(), 1);
}

}  // namespace farfield
