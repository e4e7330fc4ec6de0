#include "kernels/solid_harmonics.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "bench/distributions.hpp"

namespace farfield::host {
namespace {

constexpr int degree = 7;
const std::vector<double> recurrence = harmonic_recurrence<double>(degree);
const SolidHarmonics<double> harmonics{degree, recurrence.data()};

std::vector<double> values_at(const bench::Point& point) {
  std::vector<double> values(harmonic_count(degree));
  const double position[3][1] = {{point[0]}, {point[1]}, {point[2]}};
  harmonics.moments(position, {{1.0}}, [&](int /*row*/, int index, double value) { values[index] = value; });
  return values;
}

TEST_CASE("the first harmonics are the textbook polynomials") {
  const double x = 0.3;
  const double y = -0.7;
  const double z = 0.5;
  const double expected[] = {
      1, y, z, x, 2 * x * y, y * z, z * z - (x * x + y * y + z * z) / 3, x * z, x * x - y * y};
  const std::vector<double> values = values_at({x, y, z});
  for (int index = 0; index < 9; ++index) {
    CHECK(values[index] == doctest::Approx(expected[index]).epsilon(1e-14));
  }
}

TEST_CASE(
    "each harmonic has its stated parity and no Laplacian, and its gradient matches finite differences") {
  constexpr double step = 1e-4;
  const bench::Point point = {0.6, -0.4, 0.9};
  for (int n = 0; n <= degree; ++n) {
    for (int m = -n; m <= n; ++m) {
      const int index = harmonic_index(n, m);
      std::vector<double> coefficients(harmonic_count(degree));
      coefficients[index] = 1;
      double field[4];
      harmonics.series_and_gradient(coefficients.data(), point[0], point[1], point[2], field);
      CHECK(field[0] == doctest::Approx(values_at(point)[index]).epsilon(1e-13));
      double laplacian = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const auto with = [&](double coordinate) {
          bench::Point moved = point;
          moved[axis] = coordinate;
          return values_at(moved)[index];
        };
        CHECK(field[1 + axis] ==
              doctest::Approx((with(point[axis] + step) - with(point[axis] - step)) / (2 * step))
                  .epsilon(1e-6));
        CHECK(with(-point[axis]) == ((harmonic_parity(n, m) >> axis & 1) != 0 ? -1 : 1) * with(point[axis]));
        laplacian += (with(point[axis] + step) - 2 * field[0] + with(point[axis] - step)) / (step * step);
      }
      CHECK(std::fabs(laplacian) < 1e-5);
    }
  }
}

}  // namespace
}  // namespace farfield::host
