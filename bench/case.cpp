#include "bench/case.hpp"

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

}  // namespace

std::size_t Case::array_bytes() const {
  const auto width = [](bool single) { return single ? sizeof(float) : sizeof(double); };
  return (4 * size + 3 * targets) * width(single_input) +
         (options.gradient ? 4 : 1) * target_count() * width(single_results);
}

Cloud make_cloud(const Case& sum) {
  const bool single = sum.single_input;
  if (!sum.file.empty()) {
    Particles particles = read_particles(sum.file, sum.options.threads);
    return {stored(std::move(particles.positions), single), stored(std::move(particles.charges), single), {}};
  }
  const std::uint64_t seed = sum.seed;
  return {stored(make_points(sum.distribution, sum.size, seed), 0, single),
          stored(make_charges(sum.size, sum.mixed_signs, seed + 1), single),
          stored(make_points(sum.distribution, sum.targets, seed + 2), sum.shift, single)};
}

Results make_results(const Case& sum) {
  const auto zeros = [&](std::size_t width) {
    const std::size_t size = width * sum.target_count();
    return sum.single_results ? Array{{}, std::vector<float>(size)} : Array{std::vector<double>(size), {}};
  };
  return {zeros(1), zeros(sum.options.gradient ? 3 : 0)};
}

}  // namespace farfield::bench
