// The kernel that docs/kernels.md adds, on the unchanged engine.
#define FARFIELD_BACKEND cpu_baseline

#include <doctest/doctest.h>

#include <cmath>

#include "bench/distributions.hpp"
#include "fmm/engine.hpp"
#include "fmm/engine/pair_loops.hpp"
#include "fmm/spec_for.hpp"
#include "tests/kernels/standing_wave.hpp"

namespace farfield::FARFIELD_BACKEND {

PairLoops pair_loops_of(std::string_view /*kernel*/) { return loops_of<StandingWaveKernel>(); }

TEST_CASE("a kernel that is one file gets the multipole method, with its Hessian") {
  constexpr double k = 12;
  constexpr std::size_t count = 4000;
  const bench::Points points = bench::make_points("cube", count);
  const std::vector<double> charges = bench::make_charges(count, true);
  const auto engine = backend.make_engine({spec_for<StandingWaveKernel>(k), 2, 1e-4, Method::fmm}, {});
  Field<double> field{std::vector<double>(count), {}, std::vector<double>(9 * count)};
  engine->set_points(points, {});
  engine->evaluate(charges, numbers_of(field));
  CHECK(engine->stats().levels > 2);
  CHECK(engine->stats().passes == 1);

  double errors[2] = {};
  double sizes[2] = {};
  for (std::size_t target = 0; target < count; target += 40) {
    double exact[2] = {};
    for (std::size_t source = 0; source < count; ++source) {
      const double dx = points[target][0] - points[source][0];
      const double dy = points[target][1] - points[source][1];
      const double r = std::hypot(dx, dy, points[target][2] - points[source][2]);
      if (r == 0) continue;
      const double scale = charges[source] / (4 * std::numbers::pi * r);
      exact[0] += scale * std::cos(k * r);
      exact[1] += scale * dx * dy / std::pow(r, 4) *
                  ((3 - k * k * r * r) * std::cos(k * r) + 3 * k * r * std::sin(k * r));
    }
    const double found[] = {field.potential[target], field.hessian[9 * target + 1]};
    for (int index = 0; index < 2; ++index) {
      errors[index] = std::hypot(errors[index], found[index] - exact[index]);
      sizes[index] = std::hypot(sizes[index], exact[index]);
    }
  }
  CHECK(errors[0] < 1e-4 * sizes[0]);
  CHECK(errors[1] < 1e-4 * sizes[1]);
}

}  // namespace farfield::FARFIELD_BACKEND
