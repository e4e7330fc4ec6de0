#include "bench/case.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/distributions.hpp"
#include "farfield/particles.hpp"

namespace farfield::bench {
namespace {

Array stored(std::vector<double> numbers, bool single) {
  if (single) return {{}, {numbers.begin(), numbers.end()}};
  return {std::move(numbers), {}};
}

template <Scalar T>
std::vector<T> flattened(const Points& points, double shift) {
  std::vector<T> numbers;
  numbers.reserve(3 * points.size());
  for (const auto& [x, y, z] : points) {
    for (const double coordinate : {x + shift, y, z}) numbers.push_back(static_cast<T>(coordinate));
  }
  return numbers;
}

Array stored(const Points& points, double shift, bool single) {
  if (single) return {{}, flattened<float>(points, shift)};
  return {flattened<double>(points, shift), {}};
}

/// `width` numbers for each source of each set.
Array make_strengths(const Case& sum, std::size_t width, std::uint64_t seed) {
  const std::size_t parts = sum.complex_strengths ? 2 : 1;
  Array strengths =
      stored(make_charges(sum.sets * sum.size * width * parts, sum.mixed_signs, seed), sum.single_input);
  strengths.complex = sum.complex_strengths;
  return strengths;
}

}  // namespace

int Case::thread_count() const { return options.threads > 0 ? options.threads : omp_get_max_threads(); }

std::size_t Case::array_bytes() const {
  const auto bytes = [](bool single, bool complex) {
    return (single ? sizeof(float) : sizeof(double)) * (complex ? 2 : 1);
  };
  const auto [potential, gradient, hessian] = output_widths();
  return 3 * (size + targets) * bytes(single_input, false) +
         sets * size * ((charges ? 1 : 0) + (dipoles ? 3 : 0)) * bytes(single_input, complex_strengths) +
         sets * target_count() * (potential + gradient + hessian) * bytes(single_results, complex_field());
}

Array::operator Numbers() const {
  Numbers numbers = floats.empty() ? Numbers(doubles) : Numbers(floats);
  numbers.size = size();
  numbers.complex = complex;
  return numbers;
}

double Cloud::diameter() const {
  const auto for_each_point = [&](const auto& visit) {
    for (const Array* points : {&sources, &separate_targets}) {
      for (std::size_t at = 0; at < points->size(); at += 3)
        visit(Point{(*points)[at], (*points)[at + 1], (*points)[at + 2]});
    }
  };
  Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for_each_point([&](const Point& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  });
  double radius = 0;
  for_each_point([&](const Point& point) {
    const auto offset = [&](int axis) { return point[axis] - (low[axis] + high[axis]) / 2; };
    radius = std::max(radius, std::hypot(offset(0), offset(1), offset(2)));
  });
  return 2 * radius;
}

Cloud make_cloud(const Case& sum) {
  const bool single = sum.single_input;
  if (!sum.file.empty()) {
    Particles particles = read_particles(sum.file, sum.options.threads);
    return {stored(std::move(particles.positions), single), stored(std::move(particles.charges), single)};
  }
  const std::uint64_t seed = sum.seed;
  return {stored(make_points(sum.distribution, sum.size, seed), 0, single),
          make_strengths(sum, sum.charges ? 1 : 0, seed + 1),
          stored(make_points(sum.distribution, sum.targets, seed + 2), sum.shift, single),
          make_strengths(sum, sum.dipoles ? 3 : 0, seed + 3)};
}

Kernel scaled(Kernel kernel, double factor) {
  if (auto* waves = std::get_if<Helmholtz>(&kernel)) waves->k *= factor;
  if (auto* screened = std::get_if<Yukawa>(&kernel)) screened->kappa *= factor;
  if (auto* gravity = std::get_if<Gravity>(&kernel)) gravity->softening /= factor;
  return kernel;
}

Kernel kernel_for(const Case& sum, const Cloud& cloud) {
  const double diameter = sum.per_diameter ? cloud.diameter() : 0;
  return diameter > 0 ? scaled(sum.kernel, 1 / diameter) : sum.kernel;
}

Results make_results(const Case& sum) {
  const bool complex = sum.complex_field();
  Results results;
  std::ranges::transform(sum.output_widths(), results.begin(), [&](std::size_t width) {
    const std::size_t size = sum.sets * sum.target_count() * width * (complex ? 2 : 1);
    return sum.single_results ? Array{{}, std::vector<float>(size), complex}
                              : Array{std::vector<double>(size), {}, complex};
  });
  return results;
}

}  // namespace farfield::bench
