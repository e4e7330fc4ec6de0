#include "bench/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/gravity.hpp"
#include "bench/laplace_sum.hpp"

namespace farfield::bench {
namespace {

/// The kernel is `exp(rate r) / (4 pi r)`.
Complex rate_of(const Kernel& kernel) {
  if (const auto* waves = std::get_if<Helmholtz>(&kernel)) return Complex(0, 1) * waves->k;
  const auto* screened = std::get_if<Yukawa>(&kernel);
  return screened != nullptr ? -screened->kappa : 0;
}

/// The kernel between a source and a target. With `u` the unit vector to the target, its derivatives there
/// are
///   G_i = g1 u_i,   G_ij = g2 u_i u_j + g1 d_ij / r,   G_ijk = g3 u_i u_j u_k + g2 (d_ij u_k + ...) / r.
struct Pair {
  /// `distance` is never 0. Where a softened pair coincides, any will do.
  Pair(const Kernel& kernel, const std::array<double, 3>& apart, double distance)
      : inverse(1 / distance), unit{apart[0] * inverse, apart[1] * inverse, apart[2] * inverse} {
    const double length2 = unit[0] * unit[0] + unit[1] * unit[1] + unit[2] * unit[2];
    if (const auto* gravity = std::get_if<Gravity>(&kernel)) {
      const auto derivatives = gravity_derivatives(*gravity, length2 > 0 ? distance : 0);
      long double power = 1;
      for (int order = 0; Complex* g : {&g0, &g1, &g2, &g3}) {
        *g = static_cast<double>(derivatives[order++] * power);
        power *= distance;
      }
    } else {
      const Complex z = rate_of(kernel) * distance;
      g0 = std::exp(z) * (inverse / (4 * std::numbers::pi));
      g1 = g0 * (z - 1.0) * inverse;
      g2 = g0 * ((z - 3.0) * z + 3.0) * (inverse * inverse);
      g3 = g0 * (((z - 6.0) * z + 15.0) * z - 15.0) * (inverse * inverse * inverse);
    }
    squares = {std::norm(g0), length2 * std::norm(g1),
               std::norm(length2 * g2 + g1 * inverse) + 2 * std::norm(g1 * inverse)};
  }

  double inverse;
  std::array<double, 3> unit;
  Complex g0, g1, g2, g3;
  std::array<double, 3> squares;  ///< The squared Frobenius norms of the kernel and its derivatives.
};

/// For one target and set. The extra bits keep the rounding of a long sum far below the tightest tolerance.
struct Sums {
  std::array<std::array<std::complex<long double>, 9>, 3> field = {};
  std::array<double, 3> squares = {};

  void add(const Pair& pair, Complex charge, const std::array<Complex, 3>& dipole, const Options& options) {
    const auto& [inverse, u, g0, g1, g2, g3, kernel_squares] = pair;
    const Complex along = dipole[0] * u[0] + dipole[1] * u[1] + dipole[2] * u[2];
    const Complex first = charge * g1 - along * g2;
    const auto add_term = [&](int output, int entry, Complex term) {
      field[output][entry] += term;
      squares[output] += std::norm(term);
    };
    add_term(0, 0, charge * g0 - along * g1);
    for (int i = 0; i < 3 && options.gradient; ++i) add_term(1, i, first * u[i] - dipole[i] * g1 * inverse);
    for (int i = 0; i < 3 && options.hessian; ++i) {
      for (int j = 0; j < 3; ++j) {
        add_term(2, 3 * i + j,
                 (charge * g2 - along * g3) * (u[i] * u[j]) +
                     ((i == j ? first : 0.0) - (dipole[i] * u[j] + dipole[j] * u[i]) * g2) * inverse);
      }
    }
  }
};

Complex mean_charge_of(const Case& sum, const Cloud& cloud, std::size_t set) {
  Complex total = 0;
  for (std::size_t source = 0; source < sum.size && sum.charges; ++source)
    total += cloud.charges.number(set * sum.size + source);
  return total / static_cast<double>(sum.size);
}

/// Fills in what `reference` has for the target at `place` in the sample.
void sum_at(const Case& sum, const Kernel& kernel, const Cloud& cloud, const Sample& sample,
            std::size_t place, Reference& reference) {
  const auto* gravity = std::get_if<Gravity>(&kernel);
  const double softening = gravity != nullptr ? gravity->softening : 0;
  std::vector<Sums> sets(sum.sets);
  std::array<double, 3> sizes = {};
  for (std::size_t source = 0; source < sum.size; ++source) {
    std::array<double, 3> apart{};
    for (int axis = 0; axis < 3; ++axis)
      apart[axis] = cloud.targets()[3 * sample[place] + axis] - cloud.sources[3 * source + axis];
    const double distance = std::sqrt(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
    const bool own = sum.targets == 0 && source == sample[place];
    if (distance == 0 && (own || softening == 0)) continue;
    const Pair pair(kernel, apart, distance > 0 ? distance : softening);
    for (int output = 0; output < 3; ++output) sizes[output] += std::sqrt(pair.squares[output]);
    for (std::size_t set = 0; set < sum.sets; ++set) {
      const std::size_t index = set * sum.size + source;
      std::array<Complex, 3> dipole{};
      for (int axis = 0; axis < 3 && sum.dipoles; ++axis)
        dipole[axis] = cloud.dipoles.number(3 * index + axis);
      sets[set].add(pair, sum.charges ? cloud.charges.number(index) : 0, dipole, sum.options);
    }
  }
  for (std::size_t set = 0; set < sum.sets; ++set) {
    const std::size_t row = set * sample.size() + place;
    const double mean_charge = std::abs(mean_charge_of(sum, cloud, set));
    for (int output = 0; output < 3; ++output) {
      const std::size_t width = sum.output_widths()[output];
      for (std::size_t entry = 0; entry < width; ++entry)
        reference.field[output][row * width + entry] = Complex(sets[set].field[output][entry]);
      reference.uncancelled[output][row] =
          std::max(std::sqrt(sets[set].squares[output]), mean_charge * sizes[output]);
    }
  }
}

}  // namespace

Reference reference_sum(const Case& sum, const Kernel& kernel, const Cloud& cloud, const Sample& sample) {
  if (sum.is_plain_laplace()) return {laplace_sum(sum, cloud, sample, Accumulation::reference)};
  Reference reference{zeros_at(sum, sample)};
  reference.uncancelled.fill(std::vector<double>(sum.sets * sample.size()));
#pragma omp parallel for num_threads(sum.thread_count())
  for (std::size_t place = 0; place < sample.size(); ++place)
    sum_at(sum, kernel, cloud, sample, place, reference);
  return reference;
}

}  // namespace farfield::bench
