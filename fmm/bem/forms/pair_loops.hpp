// The host's loops for forms: the exact blocks of one element, and far fields.
#pragma once

#include <vector>

#include "fmm/bem/forms/blocks.hpp"
#include "fmm/bem/forms/close_pair.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A pair's rule for each element. They are -1 where the two are too close for any.
struct RuledPair {
  int rules[2];
  int place;

  [[nodiscard]] bool is_close() const { return rules[0] < 0; }
};

inline RuledPair rules_of(const bem::PairJob& job, const bem::Panel& element, const bem::Panel& panel,
                          double radians) {
  const double distance = std::sqrt((triple_of(element.centroid) - triple_of(panel.centroid)).square());
  if (distance < 1.15 * (element.radius + panel.radius)) return {{-1, -1}, 0};
  const double tolerance = job.tolerance * job.integrals.decay_over(distance - element.radius - panel.radius);
  const auto rule_for = [&](bem::Basis basis, double radius, double other_radius) {
    const double roughness = job.integrals.shapes(basis) > 1 ? 1 : 0;
    return bem::first_rule_within(
        {job.rules, 9}, {radius / (distance - 0.6 * other_radius), radians * radius, roughness}, tolerance);
  };
  const int test = job.integrals.at_points ? 0 : rule_for(job.integrals.test, element.radius, panel.radius);
  const int trial = rule_for(job.integrals.trial, panel.radius, element.radius);
  return test < 0 || trial < 0 ? RuledPair{{-1, -1}, 0} : RuledPair{{test, trial}, 0};
}

inline RuleView view_of(const bem::TriangleRule& rule) { return {rule.nodes.data(), rule.size()}; }

/// `triangles` has one for each lane.
inline void subtract_gauss_sums(const bem::PairJob& job, int element, const int* triangles, PairPack& pack) {
  Wide rules{};
  for (int lane = 0; lane < wide_lanes; ++lane) rules[lane] = job.subtracted[triangles[lane]];
  const RuleView test = view_of(job.rules[job.integrals.at_points ? 0 : job.subtracted[element]]);
  for (int lane = 0; lane < wide_lanes; ++lane) {
    const double rule = rules[lane];
    if (rule < 0) continue;
    pack.add_gauss_sum(test, view_of(job.rules[static_cast<int>(rule)]),
                       rules == rule ? broadcast(-1.0) : Wide{});
    rules = rules == rule ? broadcast(-1.0) : rules;
  }
}

inline int integrate_pairs(const bem::PairJob& job, int element, std::span<const int> triangles,
                           double* blocks) {
  const bem::Panel& own = job.elements[element];
  const double radians = std::hypot(job.integrals.wavenumber[0], job.integrals.wavenumber[1]);
  std::vector<RuledPair> pairs(triangles.size());
  for (int place = 0; place < std::ssize(pairs); ++place) {
    pairs[place] = rules_of(job, own, job.panels[triangles[place]], radians);
    pairs[place].place = place;
  }
  // A pack takes the finest rules of its pairs.
  std::ranges::sort(pairs, {}, [](const RuledPair& pair) {
    return int64_t{pair.rules[0] + pair.rules[1]} * INT32_MAX + pair.place;
  });

  const int size = job.integrals.block_size();
  for (int first = 0; first < std::ssize(pairs); first += wide_lanes) {
    const auto some =
        std::span(pairs).subspan(first, std::min<std::size_t>(wide_lanes, pairs.size() - first));
    int in_lanes[wide_lanes];
    for (int lane = 0; lane < wide_lanes; ++lane)
      in_lanes[lane] = triangles[some[lane < std::ssize(some) ? lane : 0].place];
    PairPack pack(job.integrals, job.panels, [&](int lane) { return in_lanes[lane]; });
    pack.start(own);
    int finest[] = {-1, -1};
    Wide regular{};
    for (int lane = 0; lane < std::ssize(some); ++lane) {
      for (int side = 0; side < 2; ++side) finest[side] = std::max(finest[side], some[lane].rules[side]);
      regular[lane] = some[lane].is_close() ? 0 : 1;
      if (some[lane].is_close() &&
          !ClosePair(job, own, job.panels[in_lanes[lane]], pack.setting.wave).add_to(pack.moments, lane))
        return in_lanes[lane];
    }
    if (finest[0] >= 0)
      pack.add_gauss_sum(view_of(job.rules[finest[0]]), view_of(job.rules[finest[1]]), regular);
    if (job.subtracted != nullptr) subtract_gauss_sums(job, element, in_lanes, pack);
    Wide entries[bem::largest_block];
    pack.block(job.magnetic != nullptr ? job.magnetic[element] : 0, entries);
    for (int lane = 0; lane < std::ssize(some); ++lane) {
      for (int entry = 0; entry < size; ++entry)
        blocks[int64_t{some[lane].place} * size + entry] = entries[entry][lane];
    }
  }
  return -1;
}

inline void radiate_points(std::complex<double> k, std::span<const bem::Vector3> points,
                           const std::complex<double>* strengths, const bem::Band& band,
                           bem::BandValues* sums) {
  for (int lane = 0; lane < bem::band_height; lane += wide_lanes) {
    const WideVector direction = {load<double>(band.direction[0] + lane),
                                  load<double>(band.direction[1] + lane),
                                  load<double>(band.direction[2] + lane)};
    Complex<Wide> totals[4] = {};
    const std::complex<double>* own = strengths;
    for (const bem::Vector3& point : points) {
      const Wide ahead = direction[0] * point[0] + direction[1] * point[1] + direction[2] * point[2];
      const Wide amplitude = k.imag() != 0
                                 ? two_to_the<Accuracy::extended>(ahead * (k.imag() * std::numbers::log2e))
                                 : broadcast(1.0);
      const Complex<Wide> phase =
          turned<Accuracy::extended>(amplitude, ahead * (-k.real() * std::numbers::inv_pi));
      FARFIELD_UNROLL
      for (int set = 0; set < 4; ++set, ++own)
        totals[set] = totals[set] + phase * Complex<double>{own->real(), own->imag()};
    }
    for (int set = 0; set < 4; ++set) {
      store(sums[set].parts[0] + lane, totals[set].real);
      store(sums[set].parts[1] + lane, totals[set].imaginary);
    }
  }
}

}  // namespace farfield::FARFIELD_BACKEND
