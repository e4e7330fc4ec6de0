// A million random charges in a cube, at two tolerances: the time, and the error against a direct sum.
#include <chrono>
#include <cstdio>
#include <farfield/farfield.hpp>
#include <random>

int main() {
  constexpr std::size_t count = 1'000'000;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(0, 1);
  std::vector<double> positions(3 * count);
  std::vector<double> charges(count);
  for (double& coordinate : positions) coordinate = uniform(random);
  for (double& charge : charges) charge = 2 * uniform(random) - 1;

  bool met = true;
  for (const double tolerance : {1e-3, 1e-6}) {
    const auto start = std::chrono::steady_clock::now();
    farfield::Plan plan(farfield::Laplace{}, {.tolerance = tolerance});
    plan.set_points(positions);
    const farfield::Field<double> field = plan.evaluate(charges);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

    const double error = plan.check(field, charges);
    std::printf("%zu points on %s, tolerance %.0e: %.3f s, measured error %.1e\n", count,
                plan.stats().device.c_str(), tolerance, time.count(), error);
    met = met && error <= tolerance;
  }
  return met ? 0 : 1;
}
