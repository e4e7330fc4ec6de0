#include "kernels/wave_harmonics.hpp"

#include <doctest/doctest.h>

#include <complex>

namespace farfield::host {
namespace {

/// `j_n(z)` over its leading term, from Poisson's integral.
std::complex<double> radial_factor(int n, std::complex<double> z) {
  std::complex<double> sum = 0;
  double weights = 0;
  for (int step = 0; step < 20000; ++step) {
    const double t = (step + 0.5) / 20000;
    sum += std::cos(z * t) * std::pow(1 - t * t, n);
    weights += std::pow(1 - t * t, n);
  }
  return sum / weights;
}

TEST_CASE("the radial factors are spherical Bessel functions, for small, large and complex wavenumbers") {
  constexpr int degree = 6;
  const std::vector<double> recurrence = harmonic_recurrence<double>(degree);
  for (const std::complex<double> k : {std::complex(1e-8, 0.0), {3, 0}, {-30, 0}, {0, 8}, {5, 2}}) {
    CAPTURE(k);
    const RadialPlan plan(degree, {std::real(k * k), std::imag(k * k)}, 1e-17);
    const std::vector<double> table = plan.table<double>();
    const WaveHarmonics<double> waves{{degree, recurrence.data()}, plan, table.data()};
    const double position[3][1] = {{0.9}, {-0.8}, {1}};
    std::vector<double> solid(harmonic_count(degree));
    std::vector<double> values(2 * solid.size());
    waves.solid.moments(position, {{1.0}},
                        [&](int /*row*/, int index, double value) { solid[index] = value; });
    waves.moments(position, {{1.0}}, [&](int /*row*/, int index, double value) { values[index] = value; });
    for (int n = 0; n <= degree; ++n) {
      const int index = harmonic_index(n, n / 2);
      const std::complex<double> exact = radial_factor(n, k * std::hypot(0.9, 0.8, 1.0));
      CHECK(std::abs(std::complex(values[index], values[solid.size() + index]) / solid[index] - exact) <
            1e-6 * std::abs(exact) + 1e-8);
    }
  }
}

}  // namespace
}  // namespace farfield::host
