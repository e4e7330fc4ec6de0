#include "bench/reference.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace farfield::bench {
namespace {

template <class Real, bool Compensated>
struct RunningSum {
  Real total = 0;
  Real excess = 0;

  void add(Real term) {
    const Real corrected = term - excess;
    const Real next = total + corrected;
    if constexpr (Compensated) excess = (next - total) - corrected;
    total = next;
  }
};

/// The potential, then the gradient or zeros.
template <class Real, bool Compensated>
std::array<double, 4> field_at(const Cloud& cloud, std::size_t target, bool gradient) {
  std::array<Real, 3> position{};
  for (int axis = 0; axis < 3; ++axis) position[axis] = static_cast<Real>(cloud.targets()[3 * target + axis]);
  std::array<RunningSum<Real, Compensated>, 4> sums{};
  for (std::size_t source = 0; source < cloud.charges.size(); ++source) {
    const auto apart = [&](int axis) {
      return position[axis] - static_cast<Real>(cloud.sources[3 * source + axis]);
    };
    const std::array<Real, 3> d = {apart(0), apart(1), apart(2)};
    const Real distance = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    if (distance == 0) continue;
    const Real inverse = 1 / distance;
    const Real potential = static_cast<Real>(cloud.charges[source]) * inverse;
    sums[0].add(potential);
    if (!gradient) continue;
    for (int axis = 0; axis < 3; ++axis) sums[1 + axis].add(-potential * inverse * (d[axis] * inverse));
  }
  std::array<double, 4> field{};
  for (int output = 0; output < 4; ++output) field[output] = sums[output].total / (4 * std::numbers::pi);
  return field;
}

}  // namespace

Sample sample_targets(std::size_t targets, std::size_t samples) {
  Sample sample(std::min(targets, samples));
  for (std::size_t run = 0; run < sample.size(); ++run) {
    const std::size_t begin = run * targets / sample.size();
    const std::size_t length = (run + 1) * targets / sample.size() - begin;
    // A fixed stride would fall in step with points that repeat a pattern, as a lattice does.
    const double place = std::fmod(static_cast<double>(run) * std::numbers::phi, 1);
    sample[run] = begin + static_cast<std::size_t>(place * static_cast<double>(length));
  }
  return sample;
}

Field<double> direct_sum(const Case& sum, const Cloud& cloud, const Sample& sample,
                         Accumulation accumulation) {
  const auto sum_at = accumulation == Accumulation::reference ? field_at<double, true>
                      : accumulation == Accumulation::plain   ? field_at<float, false>
                                                              : field_at<float, true>;
  const bool gradient = sum.options.gradient;
  Field<double> field{std::vector<double>(sample.size()),
                      std::vector<double>(gradient ? 3 * sample.size() : 0)};
#pragma omp parallel for num_threads(sum.options.threads > 0 ? sum.options.threads : omp_get_max_threads())
  for (std::size_t row = 0; row < sample.size(); ++row) {
    const std::array<double, 4> found = sum_at(cloud, sample[row], gradient);
    field.potential[row] = found[0];
    if (gradient) std::copy_n(&found[1], 3, &field.gradient[3 * row]);
  }
  return field;
}

Field<double> at_sample(const Results& results, const Sample& sample) {
  Field<double> field;
  for (const std::size_t target : sample) {
    field.potential.push_back(results.potential[target]);
    if (results.gradient.size() == 0) continue;
    for (int axis = 0; axis < 3; ++axis) field.gradient.push_back(results.gradient[3 * target + axis]);
  }
  return field;
}

double relative_error(const std::vector<double>& found, const std::vector<double>& exact) {
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < exact.size(); ++index) {
    error = std::hypot(error, found[index] - exact[index]);
    size = std::hypot(size, exact[index]);
  }
  return error == 0 ? 0 : error / size;
}

}  // namespace farfield::bench
