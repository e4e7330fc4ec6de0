#include "bench/laplace_sum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace farfield::bench {
namespace {

/// Targets summed together. More fill wider vectors, and leave fewer groups for the threads to share.
constexpr std::size_t lanes = 4;

template <class T>
using Lanes = std::array<T, lanes>;

/// The potential, then the gradient or zeros.
using Outputs = std::array<Lanes<double>, 4>;

/// A number for each lane, on which arithmetic acts at once.
template <class Real>
using Pack [[gnu::vector_size(lanes * sizeof(Real))]] = Real;

template <class Real, bool Compensated>
struct RunningSums {
  Pack<Real> total{};
  Pack<Real> excess{};

  [[gnu::always_inline]] void add(const Pack<Real>& term) {
    const Pack<Real> corrected = term - excess;
    const Pack<Real> next = total + corrected;
    if constexpr (Compensated) excess = (next - total) - corrected;
    total = next;
  }
};

template <class Real, bool Compensated, bool Gradient>
[[gnu::always_inline]] inline Outputs field_at(const Cloud& cloud, const Lanes<std::size_t>& targets) {
  Pack<Real> position[3]{};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      position[axis][lane] = static_cast<Real>(cloud.targets()[3 * targets[lane] + axis]);
    }
  }
  std::array<RunningSums<Real, Compensated>, 4> sums{};
  for (std::size_t source = 0; source < cloud.charges.size(); ++source) {
    const auto x = static_cast<Real>(cloud.sources[3 * source]);
    const auto y = static_cast<Real>(cloud.sources[3 * source + 1]);
    const auto z = static_cast<Real>(cloud.sources[3 * source + 2]);
    const auto charge = static_cast<Real>(cloud.charges[source]);
    const Pack<Real> dx = position[0] - x;
    const Pack<Real> dy = position[1] - y;
    const Pack<Real> dz = position[2] - z;
    Pack<Real> distance = dx * dx + dy * dy + dz * dz;
    for (std::size_t lane = 0; lane < lanes; ++lane) distance[lane] = std::sqrt(distance[lane]);
    const Pack<Real> inverse = distance == 0 ? distance : 1 / distance;
    const Pack<Real> potential = charge * inverse;
    sums[0].add(potential);
    if constexpr (Gradient) {
      sums[1].add(-potential * inverse * (dx * inverse));
      sums[2].add(-potential * inverse * (dy * inverse));
      sums[3].add(-potential * inverse * (dz * inverse));
    }
  }
  Outputs field{};
  for (int output = 0; output < 4; ++output) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      field[output][lane] = sums[output].total[lane] / (4 * std::numbers::pi);
    }
  }
  return field;
}

template <bool Gradient>
[[gnu::always_inline]] inline Outputs field_at(const Cloud& cloud, const Lanes<std::size_t>& targets,
                                               Accumulation accumulation) {
  if (accumulation == Accumulation::reference) return field_at<double, true, Gradient>(cloud, targets);
  if (accumulation == Accumulation::plain) return field_at<float, false, Gradient>(cloud, targets);
  return field_at<float, true, Gradient>(cloud, targets);
}

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
Outputs sum_group(const Cloud& cloud, const Lanes<std::size_t>& targets, Accumulation accumulation,
                  bool gradient) {
  return gradient ? field_at<true>(cloud, targets, accumulation)
                  : field_at<false>(cloud, targets, accumulation);
}

}  // namespace

Sampled laplace_sum(const Case& sum, const Cloud& cloud, const Sample& sample, Accumulation accumulation) {
  const bool gradient = sum.options.gradient;
  Sampled field = zeros_at(sum, sample);
#pragma omp parallel for num_threads(sum.thread_count())
  for (std::size_t first = 0; first < sample.size(); first += lanes) {
    const std::size_t count = std::min(lanes, sample.size() - first);
    Lanes<std::size_t> targets{};
    std::copy_n(&sample[first], count, targets.begin());
    const Outputs found = sum_group(cloud, targets, accumulation, gradient);
    for (std::size_t lane = 0; lane < count; ++lane) {
      field[0][first + lane] = found[0][lane];
      if (!gradient) continue;
      for (int axis = 0; axis < 3; ++axis) field[1][3 * (first + lane) + axis] = found[1 + axis][lane];
    }
  }
  return field;
}

}  // namespace farfield::bench
