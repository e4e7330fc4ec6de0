#include "fmm/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <stdexcept>

namespace farfield {
namespace {

/// Across a wider box, the far field is lost beside the near one unless the targets lie alone.
double widest_with_decay(const Job& job) {
  return (4.5 - std::log(job.tolerance) / 2) / job.kernel.wavenumber.imag();
}

double wavelengths_in(const Job& job, double length) {
  return std::fabs(job.kernel.wavenumber.real()) * length / (2 * std::numbers::pi);
}

int first_level_within(double half_width, const LevelCounts& counts) {
  int level = 2;
  while (level < counts.levels() && counts.half_width(level) > half_width) ++level;
  return level;
}

}  // namespace

void check_phase(const Job& job, double extent) {
  const std::complex<double> k = job.kernel.wavenumber;
  if (!(k.imag() * extent <= 1e100)) {
    throw std::invalid_argument(
        fmt::format("the points span {:.3g} decay lengths; the limit is 1e100", k.imag() * extent));
  }
  // Beyond this the kernel is 0.
  const double span = std::min(extent, 750 / k.imag());
  if (const double rounding = 2e-16 * std::fabs(k.real()) * span; !(rounding <= job.tolerance)) {
    throw std::invalid_argument(fmt::format(
        "the points span {:.3g} wavelengths, over which double precision holds the phase only to {:.1g}; "
        "the tolerance is {}",
        wavelengths_in(job, span), rounding, job.tolerance));
  }
}

bool is_too_wide(const Job& job, double extent) {
  // The margin is for a cloud that was meant to be at the limit.
  return wavelengths_in(job, std::min(extent, 6 * widest_with_decay(job))) > 1.005 * max_wavelengths;
}

void refuse_wavelengths(const Job& job, double extent) {
  throw std::invalid_argument(fmt::format(
      "the points span {:.4g} wavelengths (a width of {:.4g}, at a wavelength of {:.4g}), and the "
      "limit of the multipole method is {}; check the units, or use the direct method",
      wavelengths_in(job, extent), extent, 1 / wavelengths_in(job, 1), max_wavelengths));
}

Reach reach_for(const Job& job, double extent, double whole) {
  const std::complex<double> k = job.kernel.wavenumber;
  if (k == 0.0) return {};
  // Two wavelengths across. Wider boxes have more proxy points than they are likely to have points.
  const double widest_waves = 6.3 / std::abs(k);
  Reach reach{widest_with_decay(job)};
  if (extent < whole)
    reach.widest_expansion = std::min(
        reach.widest_expansion, std::max({extent / 8, std::min(extent, widest_waves), 1 / std::abs(k)}));
  reach.widest_proxies = std::min({reach.widest_expansion, widest_waves, widest_even_decay / k.imag()});
  reach.smallest_root =
      extent == whole && whole < 8 * reach.widest_expansion && wavelengths_in(job, whole) > 8;
  return reach;
}

double phase_in_pass(const Job& job, const Reach& reach, const LevelCounts& counts) {
  // The guard answers for the few leaves that are wider.
  int level = 0;
  while (50 * int64_t{counts.leaves_above(level + 1)} < counts.leaves_above(counts.levels())) ++level;
  const double top = counts.half_width(first_level_within(reach.widest_expansion, counts));
  const std::complex<double> k = job.kernel.wavenumber;
  return std::max(2 * std::abs(k) * counts.half_width(level), std::fabs(k.real()) * top / 2);
}

Rung single_rung(const Job& job, int degree, int levels, TableShape shape) {
  // The series of solid harmonics gives its own gradient.
  const int order = job.order == 2 ? 2 : job.dipoles ? 1 : 0;
  return {0, levels, {.degree = degree, .order = order, .shape = shape}};
}

std::vector<Rung> ladder_for(const Job& job, int degree, const Reach& reach, const LevelCounts& counts,
                             TableShape shape, const Tuning& tuning) {
  std::vector<Rung> ladder;
  for (int level = first_level_within(reach.widest_expansion, counts); level < counts.levels(); ++level) {
    OperatorRequest request{job.kernel.values, job.kernel.complex,
                            job.kernel.wavenumber * counts.half_width(level), degree};
    // Boxes this small cannot tell the kernel from Laplace's, but for the trace of a Hessian.
    const bool last = job.order < 2 && std::abs(request.wavenumber) < 0.02 * allowed_error(degree, 0);
    if (last) request.wavenumber = 0;
    const int end = last ? counts.levels() : level + 1;
    const double size = std::pow(likely_degree(degree, request.wavenumber) + 1, 2);
    const int boxes = counts.box_begin[end] - counts.box_begin[level];
    request.order =
        counts.leaves_above(end) > counts.leaves_above(level) ? std::max(job.order, job.dipoles ? 1 : 0) : -1;
    request.dense =
        size <= tuning.always_dense || (size <= 400 && job.sums * boxes * job.sets >= size * size / 40);
    request.proxies = counts.half_width(level) <= reach.widest_proxies;
    request.dense = request.dense || job.method == Method::treecode;
    if (!last) request.child_wavenumber.reset();
    request.shape = shape;
    request.far = job.method != Method::treecode;
    if (!ladder.empty()) ladder.back().request.child_wavenumber = request.wavenumber;
    ladder.push_back({level, end, request});
    if (last) break;
  }
  return ladder;
}

}  // namespace farfield
