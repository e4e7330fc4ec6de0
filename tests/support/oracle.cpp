#include "tests/support/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/gravity.hpp"

namespace farfield::testing {
namespace {

// Long doubles have the range for any square of a double, and the bits for a tolerance of 1e-12.
using Wide = long double;
using WideComplex = std::complex<Wide>;

/// The kernel is `exp(rate r) / (4 pi r)`.
WideComplex rate_of(const Kernel& kernel) {
  if (const auto* waves = std::get_if<Helmholtz>(&kernel)) return {-waves->k.imag(), waves->k.real()};
  const auto* screened = std::get_if<Yukawa>(&kernel);
  return screened != nullptr ? -screened->kappa : 0;
}

/// Sums at one target, in real or complex numbers.
template <class T>
struct Sums {
  T field[13] = {};
  Wide squares[3] = {};
  Wide sizes[3] = {};

  const Gravity* gravity = nullptr;  ///< In place of the rate's kernel.

  /// The kernel, and its derivatives by `r^2 / 2`.
  std::array<T, 4> derivatives(T rate, Wide r2, bool higher) const {
    const Wide r = std::sqrt(r2);
    if (gravity != nullptr) {
      const auto [g0, g1, g2, g3] = bench::gravity_derivatives(*gravity, r);
      return {g0, g1, g2, g3};
    }
    const T z = rate * r;
    const T g0 = (rate == T{} ? T{1} : std::exp(z)) * (std::numbers::inv_pi_v<Wide> / 4 / r);
    return {g0, g0 * (z - 1.0L) / r2, higher ? g0 * ((z - 3.0L) * z + 3.0L) / (r2 * r2) : T{},
            higher ? g0 * (((z - 6.0L) * z + 15.0L) * z - 15.0L) / (r2 * r2 * r2) : T{}};
  }

  /// `d` leads from the source to the target.
  void add(T rate, const Wide (&d)[3], T charge, const T* dipole, int quantities) {
    const Wide r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    if (r2 == 0 && (gravity == nullptr || gravity->softening == 0)) return;
    const auto [g0, g1, g2, g3] = derivatives(rate, r2, quantities == 3 || dipole != nullptr);
    const auto p = [&](int axis) { return dipole != nullptr ? dipole[axis] : T{}; };
    const T along = dipole != nullptr ? p(0) * d[0] + p(1) * d[1] + p(2) * d[2] : T{};
    T terms[13] = {charge * g0 - along * g1};
    const T first = charge * g1 - along * g2;
    for (int i = 0; i < 3; ++i) {
      terms[1 + i] = first * d[i] - (dipole != nullptr ? p(i) * g1 : T{});
      for (int j = 0; j < 3 && quantities == 3; ++j) {
        terms[4 + 3 * i + j] = (charge * g2 - along * g3) * d[i] * d[j] - (p(i) * d[j] + p(j) * d[i]) * g2 +
                               (i == j ? first : T{});
      }
    }
    const auto norm = [](T value) {
      return std::real(value) * std::real(value) + std::imag(value) * std::imag(value);
    };
    for (int entry = 0; entry < (quantities == 3 ? 13 : 4); ++entry) {
      field[entry] += terms[entry];
      squares[entry == 0 ? 0 : entry < 4 ? 1 : 2] += norm(terms[entry]);
    }
    sizes[0] += std::sqrt(norm(g0));
    sizes[1] += std::sqrt(norm(g1) * r2);
    if (quantities == 3) sizes[2] += std::sqrt(2 * norm(g1) + norm(g1 + g2 * r2));
  }
};

}  // namespace

Oracle::Oracle(const Problem& problem, std::size_t most, bool hessian) {
  const Points& targets = problem.targets ? *problem.targets : problem.sources;
  const std::size_t count = std::min(most, targets.size());
  std::vector<WideComplex> charges(problem.charges.begin(), problem.charges.end());
  if (!problem.complex_charges.empty())
    charges.assign(problem.complex_charges.begin(), problem.complex_charges.end());
  charges.resize(problem.sources.size());
  const std::vector<WideComplex> dipoles(problem.dipoles.begin(), problem.dipoles.end());
  WideComplex mean = 0;
  for (const WideComplex charge : charges) mean += charge / static_cast<Wide>(charges.size());
  const WideComplex rate = rate_of(problem.kernel);
  const bool real = rate.imag() == 0 && problem.complex_charges.empty() && dipoles.empty();

  samples_.resize(count);
#pragma omp parallel for
  for (std::size_t index = 0; index < count; ++index) {
    Sample& sample = samples_[index];
    sample.target = index * targets.size() / count;
    const auto sum = [&]<class T>(T its_rate, const T* its_dipoles) {
      Sums<T> sums{.gravity = std::get_if<Gravity>(&problem.kernel)};
      for (std::size_t source = 0; source < problem.sources.size(); ++source) {
        if (!problem.targets && source == sample.target) continue;
        Wide apart[3];
        for (int axis = 0; axis < 3; ++axis)
          apart[axis] = Wide{targets[sample.target][axis]} - problem.sources[source][axis];
        T charge = charges[source].real();
        if constexpr (std::is_same_v<T, WideComplex>) charge = charges[source];
        sums.add(its_rate, apart, charge, its_dipoles != nullptr ? its_dipoles + 3 * source : nullptr,
                 hessian ? 3 : 2);
      }
      std::ranges::copy(sums.field, sample.field);
      for (int k = 0; k < 3; ++k)
        sample.uncancelled[k] = std::max(std::sqrt(sums.squares[k]), std::abs(mean) * sums.sizes[k]);
    };
    real ? sum(rate.real(), static_cast<const Wide*>(nullptr))
         : sum(rate, dipoles.empty() ? nullptr : dipoles.data());
  }
}

Errors Oracle::errors_of(const Field<Complex>& field) const {
  const auto ratio = [](Wide error2, Wide size2, Wide uncancelled2) {
    const auto value =
        static_cast<double>(error2 == 0 ? 0 : std::sqrt(error2 / std::max(size2, uncancelled2 / 100)));
    return std::isnan(value) ? HUGE_VAL : value;
  };
  const std::vector<Complex>* found[] = {&field.potential, &field.gradient, &field.hessian};
  Wide totals[3][3] = {};
  std::vector<double> own{0};
  for (const Sample& sample : samples_) {
    for (int k = 0, first = 0, width = 1; k < 3; ++k, first += width, width *= 3) {
      Wide error2 = 0;
      Wide size2 = 0;
      for (int entry = 0; entry < width && !found[k]->empty(); ++entry) {
        error2 +=
            std::norm(WideComplex((*found[k])[width * sample.target + entry]) - sample.field[first + entry]);
        size2 += std::norm(sample.field[first + entry]);
      }
      const Wide uncancelled2 = sample.uncancelled[k] * sample.uncancelled[k];
      totals[k][0] += error2;
      totals[k][1] += size2;
      totals[k][2] += uncancelled2;
      if (k == 1) own.push_back(ratio(error2, size2, uncancelled2));
    }
  }
  std::ranges::sort(own);
  const auto total = [&](int k) { return ratio(totals[k][0], totals[k][1], totals[k][2]); };
  return {total(0), total(1), total(2), own[own.size() * 99 / 100]};
}

}  // namespace farfield::testing
