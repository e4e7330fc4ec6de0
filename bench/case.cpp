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

std::vector<double> flattened(const Points& points, double shift) {
  std::vector<double> numbers;
  numbers.reserve(3 * points.size());
  for (const auto& [x, y, z] : points) numbers.insert(numbers.end(), {x + shift, y, z});
  return numbers;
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
  return {stored(flattened(make_points(sum.distribution, sum.size, seed), 0), single),
          stored(make_charges(sum.size, sum.mixed_signs, seed + 1), single),
          stored(flattened(make_points(sum.distribution, sum.targets, seed + 2), sum.shift), single)};
}

Results make_results(const Case& sum) {
  const auto zeros = [&](std::size_t width) {
    return stored(std::vector<double>(width * sum.target_count()), sum.single_results);
  };
  return {zeros(1), zeros(sum.options.gradient ? 3 : 0)};
}

void run_sum(Plan& plan, const Cloud& cloud, Results& results) {
  const bool separate = cloud.separate_targets.size() > 0;
  plan.set_points(cloud.sources, separate ? std::optional<Numbers>(cloud.separate_targets) : std::nullopt);
  if (results.potential.floats.empty()) {
    plan.evaluate(cloud.charges, FieldView<double>{results.potential.doubles, results.gradient.doubles});
  } else {
    plan.evaluate(cloud.charges, FieldView<float>{results.potential.floats, results.gradient.floats});
  }
}

}  // namespace farfield::bench
