#include "fmm/bem/quadrature.hpp"

#include <numbers>
#include <numeric>

#include "fmm/arguments.hpp"
#include "kernels/arithmetic.hpp"

namespace farfield::bem {

std::vector<int> RowSet::band(int index) const {
  std::vector<int> some;
  some.reserve(band_height);
  for (const int member : tree->members(index)) some.push_back(rows[member]);
  return some;
}

Quadrature::Quadrature(const Layers& layers, Layers::Kinds kinds, const Allowance& allowance, int plainest,
                       bool forced)
    : layers_(&layers),
      surface_(layers.surface.get()),
      allowance_(allowance),
      plainest_(plainest),
      kinds_(kinds) {
  const std::vector<TriangleRule>& rules = triangle_rules();
  const Complex k = surface_->wavenumber;
  radians_ = std::abs(k);
  for (int index = plainest; index < (forced ? plainest + 1 : std::ssize(rules)); ++index)
    widest_.push_back(rules[index].most_radians(0.5 * allowance.waves) / radians_);
  // Where the kernel decays within a few triangles, exact integrals cost less than more points.
  resolved_radius_ = std::min(widest_.back(), std::max(widest_[0], 1.5 / std::fabs(k.imag())));
  decayed_distance_ = std::log(10 / allowance.waves) / std::fabs(k.imag());

  const int n = order_ = rules[plainest].order;
  const double miss = rules[plainest].near_miss;
  // Each derivative of the kernel multiplies its `n`-th term by about `n`, and shortens the sum's tail.
  if (allowance.pointwise) {
    const int derivatives = (kinds.slopes ? 1 : 0) + (kinds.dipoles ? 1 : 0);
    single_ = miss * (derivatives == 0 ? 1 : derivatives == 1 ? n : n * n / 2.0) / allowance.single;
    return;
  }
  if (kinds.values && kinds.charges)
    single_ = miss / (4 * (n - 1) * surface_->single_norm * allowance.single);
  if (kinds.values && kinds.dipoles) double_ = miss / allowance.tilted;
  if (kinds.slopes && kinds.charges) adjoint_ = miss / allowance.tilted;
  if (kinds.slopes && kinds.dipoles) hypersingular_ = miss * (n + 2) / 8 / allowance.hypersingular;
}

Quadrature Quadrature::cheapest(const Machine& machine, const Layers& layers, Layers::Kinds kinds,
                                const Allowance& allowance, const RowSet& rows, int products) {
  const std::vector<TriangleRule>& rules = triangle_rules();
  if (const int forced = machine.options.quadrature; forced > 0)
    return {layers, kinds, allowance,
            static_cast<int>(std::ranges::find(rules, forced, &TriangleRule::size) - rules.begin()), true};
  // A source costs a product about as much as 10 corrections take to build, or 80 to store and apply. With
  // waves it costs more.
  const double for_source = std::min(10.0 * products, 80.0) * (layers.surface->wavenumber != 0.0 ? 1.6 : 1);
  int best = 0;
  double least = HUGE_VAL;
  for (int plainest = 4; plainest >= 0; --plainest) {
    const Quadrature candidate(layers, kinds, allowance, plainest, false);
    const double cost = for_source * candidate.source_count() + candidate.likely_corrections(machine, rows);
    if (cost > 1.5 * least) break;
    if (cost > least) continue;
    best = plainest;
    least = cost;
  }
  return {layers, kinds, allowance, best, false};
}

const TriangleRule& Quadrature::rule_for(const Panel& panel) const {
  int finer = 0;
  while (panel.radius <= resolved_radius_ && panel.radius > widest_[finer]) ++finer;
  return triangle_rules()[plainest_ + finer];
}

double Quadrature::source_count() const {
  if (surface_->tree.whole().widest <= widest_[0])
    return 1.0 * surface_->size() * triangle_rules()[plainest_].size();
  double count = 0;
  for (const Panel& panel : surface_->panels) count += rule_for(panel).size();
  return count;
}

Sources Quadrature::sources(const Machine& machine) const {
  const std::vector<Panel>& panels = surface_->panels;
  Sources sources{{0}, {}, {}};
  if (const double count = source_count(); count > max_points / 4.0)
    refuse("the mesh needs {} Gauss points; the limit is {}", count, max_points / 4);
  for (const Panel& panel : panels) sources.begin.push_back(sources.begin.back() + rule_for(panel).size());
  sources.points.resize(sources.begin.back());
  sources.weights.resize(sources.begin.back());
  machine.for_each(panels.size(), 4096, [&](int triangle) {
    int place = sources.begin[triangle];
    for (const TriangleRule::Node& node : rule_for(panels[triangle]).nodes) {
      sources.points[place] = TriangleRule::point(panels[triangle], node);
      sources.weights[place++] = node.weight * panels[triangle].area;
    }
  });
  return sources;
}

bool Quadrature::is_near(const Cluster& rows, const Cluster& triangles, double distance, double reach,
                         double share) const {
  const double radius = triangles.widest;
  if (distance < 1.5 * radius) return true;
  if (distance - radius > reach) return false;
  if (radius > resolved_radius_) return true;
  // The terms after the first make up for a part of the radius.
  const double ratio = radius / (distance - 0.3 * radius);
  const double waves = 1 + 0.5 * radians_ * distance;
  double error = allowance_.pointwise ? single_ : single_ * distance + hypersingular_ * ratio * waves * waves;
  const double power = share * host::integer_power(ratio, order_);
  if (error * power > 1) return true;
  if ((error + (double_ + adjoint_) * waves) * power <= 1) return false;
  const double turn = turn_between(rows.direction, triangles.direction);
  const Point apart = rows.centre - triangles.centre;
  const double height =
      std::fabs(dot(apart, triangles.direction)) + triangles.thickness + rows.thickness + turn * rows.radius;
  const double tilt = height / distance + triangles.spread;
  error += (double_ * std::min(tilt, 1.0) +
            adjoint_ * std::min(tilt + turn + rows.spread + triangles.spread, 1.0)) *
           waves;
  return error * power > 1;
}

double Quadrature::reach_of(const Cluster& rows) const {
  if (!allowance_.pointwise || std::isinf(decayed_distance_)) return decayed_distance_;
  double nearest = HUGE_VAL;
  surface_->tree.search(
      [&](const Cluster& triangles) {
        const double distance = length(triangles.centre - rows.centre);
        nearest = std::min(nearest, distance + triangles.radius);
        return distance - triangles.radius < nearest;
      },
      [](int /*triangle*/) {});
  return nearest + rows.radius + decayed_distance_;
}

Quadrature::Near Quadrature::near_triangles(const RowSet& rows, int band) const {
  const Cluster& own = rows.tree->band(band);
  const Band points = layers_->band_of(rows.band(band));
  const auto distance_to = [&](const Point& centre) {
    double least = HUGE_VAL;
    for (int lane = 0; lane < band_height; ++lane) {
      const Point apart = Point{points.point[0][lane], points.point[1][lane], points.point[2][lane]} - centre;
      least = std::min(least, dot(apart, apart));
    }
    return std::sqrt(least);
  };
  const double reach = reach_of(own);
  std::vector<int> near;
  std::vector<int> still;
  surface_->tree.search(
      [&](const Cluster& triangles) {
        return is_near(own, triangles, distance_to(triangles.centre) - triangles.radius, reach);
      },
      [&](int triangle) {
        const Column& column = layers_->columns[triangle];
        if (column.charge == 0.0 && column.dipole == 0.0) return;
        const Cluster one = surface_->cluster_of(triangle);
        const double distance = distance_to(one.centre);
        if (!is_near(own, one, distance, reach)) return;
        // The kernel is the static one, plus a constant, plus a share of about the square of this.
        const double radians = radians_ * (distance + own.radius + one.widest);
        (radians > 0.3 || (radians > 0 && is_near(own, one, distance, reach, 8 * radians * radians)) ? near
                                                                                                     : still)
            .push_back(triangle);
      });
  const std::size_t with_waves = near.size();
  near.reserve(near.size() + still.size());
  near.insert(near.end(), still.begin(), still.end());
  return {std::move(near), with_waves};
}

double Quadrature::likely_corrections(const Machine& machine, const RowSet& rows) const {
  const int bands = rows.tree->bands();
  std::vector<double> counts(std::min(bands, 16 + std::min(bands / 64, 112)));
  const auto samples = static_cast<int>(counts.size());
  machine.for_each(samples, 4, [&](int sample) {
    counts[sample] = static_cast<double>(
        near_triangles(rows, host::sample_index(bands, sample, samples)).triangles.size());
  });
  return std::accumulate(counts.begin(), counts.end(), 0.0) / samples * bands * band_height;
}

std::vector<double> Quadrature::needed_precision(const Machine& machine, const RowSet& rows) const {
  std::vector<double> needed(rows.rows.size());
  // A term's size over its layer's allowance, for each power of `1 / r`.
  const double first = kinds_.values && kinds_.charges ? 1 / (surface_->single_norm * allowance_.single) : 0;
  const double second =
      (kinds_.values && kinds_.dipoles) || (kinds_.slopes && kinds_.charges) ? 2 / allowance_.tilted : 0;
  const double third = kinds_.slopes && kinds_.dipoles ? 2 / allowance_.hypersingular : 0;
  machine.for_each(rows.tree->bands(), 64, [&](int band) {
    const Cluster& own = rows.tree->band(band);
    const std::span<const int> members = rows.tree->members(band);
    const Band points = layers_->band_of(rows.band(band));
    double worst[band_height] = {};
    surface_->tree.search(
        [&](const Cluster& triangles) {
          const double reach = own.radius + triangles.radius + triangles.widest;
          return dot(own.centre - triangles.centre, own.centre - triangles.centre) < reach * reach;
        },
        [&](int triangle) {
          const Panel& panel = surface_->panels[triangle];
          const double width = std::sqrt(panel.area);
          const auto term_at = [&](double distance) {
            const double inverse = 1 / distance;
            return panel.area / (4 * std::numbers::pi) * inverse *
                   (first + inverse * (second + inverse * third * width));
          };
          // Most triangles need no look at the rows beyond a small part of their radius.
          double reach = panel.radius;
          for (int step = 0; step < 3 && term_at(reach / 4) * allowance_.sum < 1; ++step) reach /= 4;
          for (const TriangleRule::Node& node : rule_for(panel).nodes) {
            const Point source = TriangleRule::point(panel, node);
            if (dot(source - own.centre, source - own.centre) > (own.radius + reach) * (own.radius + reach))
              continue;
            for (int lane = 0; lane < band_height; ++lane) {
              const Point apart =
                  Point{points.point[0][lane], points.point[1][lane], points.point[2][lane]} - source;
              if (dot(apart, apart) < reach * reach && apart != Point{})
                worst[lane] = std::max(worst[lane], node.weight * term_at(std::max(length(apart), 1e-50)));
            }
          }
        });
    for (std::size_t lane = 0; lane < members.size(); ++lane) needed[members[lane]] = 1 / worst[lane];
  });
  return needed;
}

}  // namespace farfield::bem
