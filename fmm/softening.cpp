#include "fmm/softening.hpp"

#include <algorithm>
#include <cmath>

#include "fmm/arguments.hpp"

namespace farfield {
namespace {

// From here on, a softening is in a box's half widths. Far boxes lie from 2 to 14 of those apart.

bool is_negligible(const Softening& softening, int degree) {
  return softening.spline ? softening.length <= 1
                          : std::pow(softening.length, 2) < 0.3 * allowed_error(degree, 0);
}

bool has_knots(const Softening& softening) {
  return softening.spline && softening.length > 1 && softening.length < 14;
}

bool follows_knots(Job job) {
  job.method = Method::fmm;
  return recipe_for(job).degree <= most_degree_at_knots;
}

/// The part that is not harmonic starts as the softening's square, and converges like the rest.
int full_degree_for(const Job& job, const Softening& softening, int degree) {
  if (is_negligible(softening, degree)) return 0;
  const double length = softening.length;
  // A large softening makes the kernel smooth. Its derivatives are led by its term in `r^2`, or the third by
  // `r^4`.
  const int leading = job.derivatives() < 3 ? 2 : 4;
  double needed = 0;
  if (softening.spline) {
    // Only the term in `r^5` is no polynomial.
    needed = std::max<double>(degree + (5 - leading) * std::log10(std::min(14 / length, 1.0)) / 0.4, 4);
  } else {
    const double when_smooth =
        leading + 1 - std::log10(allowed_error(degree, 0)) / std::max(std::log10(0.7 * length), 0.1);
    needed = std::min(degree + 2 * std::log10(length) / 0.4, when_smooth);
  }
  const int full_degree = std::min(static_cast<int>(std::ceil(needed)), degree);
  return full_degree < 2 ? 0 : full_degree;
}

}  // namespace

void check_softening(const Job& job, double extent) {
  if (const double length = job.kernel.softening.length; extent > 0 && length > 1e40 * extent)
    refuse("softening is {}, and the points span only {:.3g}; the limit is 1e40 times that", length, extent);
}

double narrowest_proxies(const Softening& softening) {
  // A spline's knots would reach the leaf. Plummer's potential would be too nearly even to give its gradient.
  return softening.length / (softening.spline ? 1 : 4);
}

double clearance_for(const Job& job) {
  return job.kernel.softening.spline && !follows_knots(job) ? 2 * job.kernel.softening.length : 0;
}

std::vector<Rung> softened_ladder(const Job& job, int degree, double root_half_width, int levels,
                                  TableShape shape) {
  std::vector<Rung> ladder{single_rung(job, degree, levels, shape)};
  int highest = 0;
  for (int level = 2; level < levels; ++level) {
    Softening softening = job.kernel.softening.in_units_of(std::ldexp(root_half_width, -level));
    const int full_degree = full_degree_for(job, softening, degree);
    if (full_degree > most_full_degree || (has_knots(softening) && !follows_knots(job))) break;
    if (is_negligible(softening, degree)) softening = {};
    if (ladder.size() > 1 && ladder.back().request.softening == softening) {
      ++ladder.back().end_level;
      continue;
    }
    ladder.push_back({level,
                      level + 1,
                      {.degree = degree,
                       .order = -1,
                       .proxies = false,
                       .child_wavenumber = {},
                       .shape = shape,
                       .full_degree = full_degree,
                       .softening = softening}});
    highest = std::max(highest, full_degree);
  }
  // Where no level with M2L can tell the softening, Laplace's own operators serve.
  if (levels <= 2 ||
      (ladder.size() == 2 && ladder[1].end_level == levels && ladder[1].request.softening.length == 0))
    return {ladder[0]};
  ladder[0].request.full_degree = highest;
  ladder[0].request.far = false;
  return ladder;
}

bool may_sum_far_lists(Job job, bool dipoles) {
  job.dipoles = dipoles;
  if (job.kernel.softening.spline) return !follows_knots(job);
  return job.kernel.is_softened() && recipe_for(job).degree > most_full_degree;
}

Rung treecode_rung(const Job& job, int degree, double root_half_width, int levels, TableShape shape) {
  Rung rung = single_rung(job, degree, levels, shape);
  int highest = 0;
  for (int level = 2; level < levels && job.kernel.is_softened() && clearance_for(job) == 0; ++level) {
    highest = std::max(
        highest,
        full_degree_for(job, job.kernel.softening.in_units_of(std::ldexp(root_half_width, -level)), degree));
  }
  rung.request.full_degree = highest;
  rung.request.far = rung.request.locals = false;
  return rung;
}

}  // namespace farfield
