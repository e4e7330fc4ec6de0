#include <cstdio>
#include <farfield/farfield.hpp>

int main() {
  const std::vector<std::array<double, 3>> sources = {{0, 0, 0}, {1, 0, 0}, {10, 0, 0}};
  const std::vector<double> charges = {1, 1, 1};
  const auto field = farfield::evaluate(farfield::Laplace{}, sources, charges, {.gradient = true});
  std::printf("potential %g, gradient along x %g\n", field.potential[0], field.gradient[0]);
}
