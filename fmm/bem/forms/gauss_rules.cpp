#include "fmm/bem/forms/gauss_rules.hpp"

#include <numbers>

#include "fmm/arguments.hpp"
#include "kernels/arithmetic.hpp"

namespace farfield::bem {
namespace {

/// The roughest density changes by its own size in a radius, but then its errors have every sign.
double roughness_of(const Form& form) {
  const Integrals& integrals = form.integrals;
  if (integrals.shapes(integrals.test) == 1 && integrals.shapes(integrals.trial) == 1) return 0;
  if (integrals.at_points || form.test.shares.empty()) return 1;
  // A current changes across a triangle only as it leaves charge there, whose constant density has the larger
  // field.
  const double radians = std::abs(form.surface->wavenumber) * form.surface->tree.whole().widest;
  return integrals.family == Family::maxwell && !integrals.magnetic ? std::min(radians * radians, 0.2) : 0.2;
}

/// Between wider triangles, the kernel decays within so few that exact integrals cost less than more points.
double widest_followed(const Form& form) {
  return form.integrals.at_points || form.test.shares.empty() ? HUGE_VAL
                                                              : 1.5 / std::fabs(form.integrals.wavenumber[1]);
}

}  // namespace

std::vector<int> rules_for_waves(const Form& form, double tolerance, int plainest) {
  const double radians = std::hypot(form.integrals.wavenumber[0], form.integrals.wavenumber[1]);
  const double roughness = roughness_of(form);
  std::vector<int> rules;
  rules.reserve(form.surface->size());
  for (const Panel& panel : form.surface->panels) {
    const int finer = panel.radius > widest_followed(form)
                          ? 0
                          : first_rule_within(std::span(triangle_rules()).subspan(plainest),
                                              {0, radians * panel.radius, roughness}, tolerance);
    if (finer < 0 || radians * panel.radius > 25)
      refuse(
          "triangle {} is too many wavelengths or decay lengths wide: its radius is {:.3g} over k; refine "
          "the mesh",
          rules.size(), radians * panel.radius);
    rules.push_back(plainest + finer);
  }
  return rules;
}

GaussRules::GaussRules(const Form& form, const Demand& demand, int its_plainest)
    : plainest(its_plainest),
      rule_of(rules_for_waves(form, demand.tolerance / 2, plainest)),
      form_(&form),
      in_trial_(form.surface->size()) {
  for (const Share& share : form.trial.shares) in_trial_[share.element] = true;
  const Integrals& integrals = form.integrals;
  const TriangleRule& rule = triangle_rules()[plainest];
  decayed_distance_ = std::log(10 / demand.tolerance) / std::fabs(integrals.wavenumber[1]);
  const double widest = form.surface->tree.whole().widest;
  const double roughness = roughness_of(form);
  const double radians = std::hypot(integrals.wavenumber[0], integrals.wavenumber[1]) * widest;
  const auto error_at = [&](double radii) {
    const double ratio = 1 / (radii - 0.3);
    const double pair = rule.near_miss * std::pow(ratio, rule.order - 1) * (ratio + roughness) *
                        (1 + 0.5 * std::min(radians * radii, 4.0));
    if (integrals.at_points) return pair * std::pow(0.8 * rule.order, integrals.power() - 1);
    // All the pairs from there on, beside the layer's norm.
    return integrals.power() > 1 ? pair : pair * radii * widest / std::max(demand.width, widest) / rule.order;
  };
  for (radii_ = 1.7; error_at(radii_) > demand.tolerance && radii_ < 1e9;) radii_ *= 1.05;
}

GaussRules GaussRules::cheapest(const Machine& machine, const Form& form, const Demand& demand,
                                const std::function<double(double, double)>& cost) {
  const std::vector<TriangleRule>& rules = triangle_rules();
  if (const int forced = machine.options.quadrature; forced > 0)
    return {form, demand,
            static_cast<int>(std::ranges::find(rules, forced, &TriangleRule::size) - rules.begin())};
  std::optional<GaussRules> best;
  double least = HUGE_VAL;
  for (int plainest = 5; plainest >= 0; --plainest) {
    // These have a point at the centroid, where users' points often lie.
    if (form.integrals.at_points && rules[plainest].nodes[0].first == 0) continue;
    GaussRules candidate(form, demand, plainest);
    double points = 0;
    for (const int rule : candidate.rule_of) points += rules[rule].size();
    const double own = cost(points / form.surface->size(), candidate.likely_near());
    if (own > 1.5 * least) break;
    if (own > least) continue;
    least = own;
    best = std::move(candidate);
  }
  return std::move(best).value();  // NOLINT(bugprone-unchecked-optional-access)
}

void GaussRules::near_triangles(const Panel& element, std::vector<int>& near) const {
  const double followed = widest_followed(*form_);
  const auto is_near = [&](const Point& centre, double extent, double radius) {
    const auto [smaller, larger] = std::minmax(radius, element.radius);
    const double reach = extent + std::max(radii_ * larger + 0.5 * smaller,
                                           larger > followed ? larger + smaller + decayed_distance_ : 0);
    return dot(centre - element.centroid, centre - element.centroid) < reach * reach;
  };
  near.clear();
  const Surface& surface = *form_->surface;
  surface.tree.search(
      [&](const Cluster& cluster) { return is_near(cluster.centre, cluster.radius, cluster.widest); },
      [&](int triangle) {
        const Panel& panel = surface.panels[triangle];
        if (in_trial_[triangle] && is_near(panel.centroid, 0, panel.radius)) near.push_back(triangle);
      });
}

double GaussRules::likely_near() const {
  const auto shares = static_cast<int>(form_->test.shares.size());
  const int samples = std::min(shares, 32);
  std::vector<int> near;
  double count = 0;
  for (int sample = 0; sample < samples; ++sample) {
    near_triangles(form_->elements()[form_->test.shares[host::sample_index(shares, sample, samples)].element],
                   near);
    count += static_cast<double>(near.size());
  }
  return count / samples;
}

double GaussRules::largest_term(int element) const {
  const Panel& own = form_->elements()[element];
  const TriangleRule& own_rule = triangle_rules()[form_->integrals.at_points ? 0 : rule_of[element]];
  const auto reaches = [&](const Point& centre, double radius) {
    return dot(centre - own.centroid, centre - own.centroid) < (radius + own.radius) * (radius + own.radius);
  };
  // One term among a triangle's many, and among all the rows that the norm is over.
  const double share = form_->integrals.at_points ? 1 : 0.3 / own_rule.size();
  double largest = 0;
  const Surface& surface = *form_->surface;
  const auto visit = [&](int triangle) {
    const Panel& panel = surface.panels[triangle];
    if (!in_trial_[triangle] || &panel == &own || !reaches(panel.centroid, panel.radius)) return;
    // Within one smooth sheet, the points keep their distance.
    if (!form_->integrals.at_points && dot(own.normal, panel.normal) > 0.5 &&
        panel.area > 0.5 * panel.radius * panel.radius &&
        std::ranges::find_first_of(own.corners, panel.corners) != own.corners.end())
      return;
    for (const TriangleRule::Node& node : triangle_rules()[rule_of[triangle]].nodes) {
      const Point source = TriangleRule::point(panel, node);
      double least = HUGE_VAL;
      for (const TriangleRule::Node& target : own_rule.nodes) {
        const Point apart = TriangleRule::point(own, target) - source;
        least = std::min(least, dot(apart, apart));
      }
      const double nearness = std::sqrt(panel.area / std::max(least, 1e-100));
      largest = std::max(largest, share * node.weight / std::numbers::pi *
                                      host::integer_power(nearness, form_->integrals.power()));
    }
  };
  surface.tree.search(
      [&](const Cluster& cluster) { return reaches(cluster.centre, cluster.radius + cluster.widest); },
      visit);
  return largest;
}

}  // namespace farfield::bem
