#include "kernels/elementary.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <complex>

#include "bench/distributions.hpp"

namespace farfield::host {
namespace {

template <Accuracy Grade, class Real>
void check_grade(double bound) {
  bench::Random random(1);
  double worst = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const auto x = static_cast<Real>(160 * random.uniform() - 80);
    const Complex<Real> found = turned<Grade>(Real{3}, x);
    const std::complex<long double> exact = std::polar(3.0L, std::numbers::pi_v<long double> * x);
    worst = std::max(
        {worst,
         static_cast<double>(std::hypot(found.real - exact.real(), found.imaginary - exact.imag()) / 3),
         static_cast<double>(std::fabs(two_to_the<Grade>(x) / std::exp2(static_cast<long double>(x)) - 1))});
  }
  CHECK(worst < bound);
}

TEST_CASE("sine, cosine and the exponential are as good as each grade's square root") {
  check_grade<Accuracy::rough, float>(2e-4);
  check_grade<Accuracy::single, float>(3e-7);
  check_grade<Accuracy::extended, double>(3e-10);
  check_grade<Accuracy::full, double>(4e-15);
}

}  // namespace
}  // namespace farfield::host
