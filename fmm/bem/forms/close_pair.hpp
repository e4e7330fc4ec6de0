// The moments of two elements that touch, or are too close for a Gauss rule on each. Lanes run over the
// nodes.
//
// These are Sauter and Schwab's relative coordinates. A pair of points on two triangles that share corners is
// `(1 - s) (z, z) + s (x, y)`, with `z` in the shared simplex, and `x` and `y` on two faces that have no
// corner in common. The separation is `s (x - y)`, so the Jacobian takes the singularity away, and `z` is
// integrated exactly. A point in a triangle's plane is likewise joined to each side.
//
// What remains is an integral over two simplices that are apart. They are halved until Gauss rules will do,
// which takes care of slivers, sharp wedges and thin gaps. Between triangles, the larger is taken in closed
// form, and only the other is halved, and only near that triangle's sides.
#pragma once

#include "fmm/bem/forms/linear_layers.hpp"
#include "fmm/bem/forms/radial_rule.hpp"

namespace farfield::FARFIELD_BACKEND {

class ClosePair {
 public:
  ClosePair(const bem::PairJob& job, const bem::Panel& element, const bem::Panel& panel,
            const Wave<double>& wave)
      : job_(job),
        integrals_(job.integrals),
        panels_{&element, &panel},
        shapes_{integrals_.shapes(integrals_.test), integrals_.shapes(integrals_.trial)},
        size_(std::max(element.radius, panel.radius)),
        radians_(std::sqrt(squared_size(Complex<double>{wave.oscillation, wave.decay}))) {
    for (int axis = 0; axis < 3; ++axis) {
      setting_.test_normal[axis] = broadcast(element.normal[axis]);
      setting_.trial_normal[axis] = broadcast(panel.normal[axis]);
    }
    setting_.wave = wave;
    setting_.least_square = integrals_.at_points ? 0 : least_quick_square;
    std::fill_n(&totals_[0][0][0], 9 * integrals_.values(), Wide{});
  }

  /// Adds them to one lane. Returns false if that would take too long.
  bool add_to(Wide (&moments)[9][3][3], int lane) {
    integrals_.at_points ? integrate_at_point() : integrate_triangles();
    for (int value = 0; value < integrals_.values(); ++value) {
      for (int a = 0; a < shapes_[0]; ++a) {
        for (int b = 0; b < shapes_[1]; ++b)
          moments[value][a][b][lane] += sum_lanes<double>(totals_[value][a][b]);
      }
    }
    return cells_left_ > 0;
  }

 private:
  /// The finest rules that are cheaper than halving.
  static constexpr int triangle_rules = 9;
  static constexpr int most_on_segment = 16;

  [[nodiscard]] Triple shapes_at(int side, int corner) const {
    if (shapes_[side] == 1) return {1};
    return {corner == 0 ? 1.0 : 0.0, corner == 1 ? 1.0 : 0.0, corner == 2 ? 1.0 : 0.0};
  }

  /// Without the corners whose bits are set. The origin is the element's first corner.
  [[nodiscard]] Simplex face(int side, unsigned left_out = 0) const {
    Simplex simplex;
    for (int corner = 0; corner < 3; ++corner) {
      if ((left_out >> corner & 1) == 0)
        simplex.add_corner(triple_of(panels_[side]->corners[corner]) - triple_of(panels_[0]->corners[0]),
                           shapes_at(side, corner));
    }
    return simplex;
  }

  void integrate_triangles() {
    int shared[3][2];
    int count = 0;
    for (int place = 0; place < 9; ++place) {
      if (panels_[0]->corners[place / 3] != panels_[1]->corners[place % 3]) continue;
      shared[count][0] = place / 3;
      shared[count++][1] = place % 3;
    }
    // Whatever lies in this much of the elements is within the tolerance, or past all use.
    smallest_ =
        size_ * std::clamp(integrals_.power() == 1 ? 0.3 * std::sqrt(job_.tolerance) : 10 * job_.tolerance,
                           0x1p-19, 0.01);
    apart_ = count == 0;
    if (apart_) return refine(face(0), face(1));

    for (int one = 0; one < count; ++one) {
      for (int side = 0; side < 2; ++side)
        means_[side] = means_[side] + shapes_at(side, shared[one][side]) * (1.0 / count);
      for (int other = 0; other < count; ++other) {
        for (int a = 0; a < 3; ++a) {
          const double weight =
              shapes_at(0, shared[one][0])[a] * (one == other ? 2 : 1) / (count * (count + 1));
          mean_products_[a] = mean_products_[a] + shapes_at(1, shared[other][1]) * weight;
        }
      }
    }
    radial_.set_for_touching(job_, count, 2 * radians_ * (panels_[0]->radius + panels_[1]->radius));
    for (unsigned choice = 0; choice < 1U << count; ++choice) {
      unsigned left_out[2] = {};
      for (int one = 0; one < count; ++one)
        left_out[choice >> one & 1] |= 1U << shared[one][choice >> one & 1];
      Simplex first = face(0, left_out[0]);
      const Simplex second = face(1, left_out[1]);
      if (first.size == 0 || second.size == 0) continue;
      first.measure = first.size == 3 || second.size == 3 ? 0.5 : 1;
      refine(first, second);
    }
  }

  void integrate_at_point() {
    const bem::Panel& panel = *panels_[1];
    const Triple normal = triple_of(panel.normal);
    const Simplex point = face(0, 6);
    Simplex triangle = face(1);
    smallest_ = job_.resolution / 16;
    const bool own = panel.centroid == panels_[0]->centroid;
    if (!own && std::fabs(triangle.position[0].dot(normal)) > job_.resolution &&
        triangle.distance_to({}) > job_.resolution)
      return refine(point, triangle);

    for (Triple& corner : triangle.position) corner = corner - normal * corner.dot(normal);
    double areas[3];
    means_[0] = {1};
    for (int corner = 0; corner < 3; ++corner) {
      const Triple& start = triangle.position[(corner + 1) % 3];
      const Triple side = triangle.position[(corner + 2) % 3] - start;
      const double doubled = start.cross(side).dot(normal);
      areas[corner] =
          std::fabs(doubled) > job_.resolution * std::sqrt(side.square()) ? doubled / panel.area : 0;
      means_[1] = means_[1] + shapes_at(1, corner) * (doubled / (2 * panel.area));
    }
    mean_products_[0] = means_[1];
    radial_.set_for_finite_part(job_, radians_ * (panel.radius + std::sqrt(triangle.centre().square())));
    for (int corner = 0; corner < 3; ++corner) {
      Simplex side{.measure = areas[corner]};
      for (const int step : {1, 2})
        side.add_corner(triangle.position[(corner + step) % 3], triangle.shapes[(corner + step) % 3]);
      if (side.measure != 0) refine(point, side);
    }
  }

  /// A triangle's rule, or the points on a segment, or -1 where it must be halved.
  [[nodiscard]] int rule_for(int side, const Simplex& simplex, double radius, double distance,
                             double tolerance) const {
    if (simplex.size == 1) return 1;
    if (radius > 0.9 * distance) return -1;
    const double ratio = radius / distance;
    // Along the rays of triangles that touch, a decay adds up to a few more powers of the distance.
    const double decay = setting_.wave.decay * radius;
    const double radians = apart_ || integrals_.at_points || decay < 4 * ratio
                               ? radians_ * radius
                               : std::fabs(setting_.wave.oscillation) * radius + 4 * ratio;
    const double roughness = shapes_[side] > 1 ? radius / panels_[side]->radius : 0;
    if (simplex.size == 3)
      return bem::first_rule_within({job_.rules, triangle_rules}, {ratio, radians, roughness}, tolerance);
    const double shrinking = ratio / (1 + std::sqrt(1 - ratio * ratio));
    double near_error = shrinking * (shrinking + roughness / 2);
    double wave_error = radians * (radians + 2 * roughness) / 6;
    for (int points = 1; points <= most_on_segment; ++points) {
      if (near_error + wave_error <= tolerance) return points;
      near_error *= shrinking * shrinking;
      wave_error *= radians * radians / (8.0 * points * (2 * points + 1));
    }
    return -1;
  }

  [[nodiscard]] double tolerance_for(double part) const {
    const double slack = part > 1 && integrals_.at_points ? 1 / part
                         : part < 0.1                     ? 1 / std::cbrt(10 * part)
                                                          : 1;
    return std::max(job_.tolerance * slack, 1e-15);
  }

  /// `outer` lies in the element of this `side`.
  void refine_against(int side, const Simplex& outer, const Simplex& triangle, const LinearLayers& layers) {
    if (--cells_left_ <= 0) return;
    const double radius = outer.radius();
    int rule = rule_for(side, outer, radius, triangle.distance_to(outer.centre(), true),
                        tolerance_for(outer.measure));
    if (rule < 0 && radius < smallest_) rule = 3;
    if (rule < 0) {
      for (const Simplex& half : outer.halves()) refine_against(side, half, triangle, layers);
      return;
    }
    Nodes nodes;
    for (int first = 0; first < count_of(outer, rule); first += Nodes::room * wide_lanes) {
      place_nodes(outer, rule, first, nodes);
      for (int node = 0; node < nodes.count; ++node) {
        for (const RadialNode& radial : std::span(radial_.nodes, radial_.count)) {
          NodeSums sums;
          layers.find_means(nodes.position[node], side == 0 ? radial.scale : -radial.scale, setting_, sums);
          add_products(side, nodes.weights[node], radial, radial.weight * outer.measure * triangle.measure,
                       sums);
        }
      }
    }
  }

  void refine(const Simplex& first, const Simplex& second) {
    if (--cells_left_ <= 0) return;
    const double radius[] = {first.radius(), second.radius()};
    const double distance[] = {second.distance_to(first.centre()), first.distance_to(second.centre())};
    // A small part of the whole may be less exact. Under a point, large parts may cancel.
    const double nearness = size_ / std::max({distance[0], distance[1], radius[0], radius[1]});
    const double part =
        std::fabs(first.measure * second.measure) * integer_power(nearness, integrals_.power());
    const double gap = apart_ ? std::max(distance[0] - radius[0], distance[1] - radius[1]) : 0;
    const double tolerance = tolerance_for(part) * integrals_.decay_over(gap);
    int rules[] = {rule_for(0, first, radius[0], distance[0], tolerance),
                   rule_for(1, second, radius[1], distance[1], tolerance)};
    const int larger = first.size == 3 && (second.size < 3 || radius[0] > radius[1]) ? 0 : 1;
    const Simplex& triangle = larger == 0 ? first : second;
    // With waves, closed forms cost as much as a few halvings.
    if (triangle.size == 3 && !integrals_.at_points &&
        (integrals_.has_waves() ? radius[larger] > 1.5 * distance[larger]
                                : rules[larger] < 0 || first.size + second.size == 5))
      return refine_against(1 - larger, larger == 0 ? second : first, triangle,
                            {job_, triangle, panels_[larger]->normal, shapes_[larger]});
    for (int side = 0; side < 2; ++side)
      rules[side] = rules[side] < 0 && radius[side] < smallest_ ? 3 : rules[side];
    if (rules[0] < 0 && (rules[1] >= 0 || radius[0] > radius[1])) {
      for (const Simplex& half : first.halves()) refine(half, second);
    } else if (rules[1] < 0) {
      for (const Simplex& half : second.halves()) refine(first, half);
    } else if (count_of(first, rules[0]) > count_of(second, rules[1])) {
      add_cell(1, second, rules[1], first, rules[0]);
    } else {
      add_cell(0, first, rules[0], second, rules[1]);
    }
  }

  [[nodiscard]] int count_of(const Simplex& simplex, int rule) const {
    return simplex.size == 3 ? job_.rules[rule].size() : rule;
  }

  /// The shares of the second and third corners, and the weight.
  [[nodiscard]] FARFIELD_INLINE Triple node_of(const Simplex& simplex, int rule, int index) const {
    if (simplex.size == 1) return {0, 0, 1};
    const int place = rule * (rule - 1) / 2 + index;
    if (simplex.size == 2) return {job_.line_rules->nodes[place], 0, job_.line_rules->weights[place]};
    const bem::TriangleRule::Node& node = job_.rules[rule].nodes[index];
    return {node.first + 1.0 / 3, node.second + 1.0 / 3, node.weight};
  }

  /// From `first` on, as many of a rule's nodes as fit.
  void place_nodes(const Simplex& simplex, int rule, int first, Nodes& nodes) const {
    const int count = count_of(simplex, rule);
    for (nodes.count = 0; first < count && nodes.count < Nodes::room; first += wide_lanes, ++nodes.count) {
      WideVector own = {};
      for (int lane = 0; lane < wide_lanes; ++lane) {
        const Triple node = node_of(simplex, rule, std::min(first + lane, count - 1));
        own[0][lane] = node.x;
        own[1][lane] = node.y;
        own[2][lane] = first + lane < count ? node.z : 0;
      }
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const auto mixed = [&](const Triple(&at)[3]) {
          return at[0][axis] + own[0] * (at[1][axis] - at[0][axis]) + own[1] * (at[2][axis] - at[0][axis]);
        };
        nodes.position[nodes.count][axis] = mixed(simplex.position);
        nodes.weights[nodes.count][axis] = mixed(simplex.shapes) * own[2];
      }
    }
  }

  /// `outer` lies in the element of this `side`.
  void add_cell(int side, const Simplex& outer, int outer_rule, const Simplex& inner, int inner_rule) {
    Nodes nodes;
    nodes.shapes = shapes_[1 - side];
    for (int first = 0; first < count_of(inner, inner_rule); first += Nodes::room * wide_lanes) {
      place_nodes(inner, inner_rule, first, nodes);
      for (int index = 0; index < count_of(outer, outer_rule); ++index) {
        const Triple node = node_of(outer, outer_rule, index);
        const auto mixed = [&](const Triple(&at)[3]) {
          return at[0] + (at[1] - at[0]) * node.x + (at[2] - at[0]) * node.y;
        };
        const Triple position = mixed(outer.position);
        const double weight = node.z * outer.measure * inner.measure;
        add_rays(side, position, mixed(outer.shapes), weight, nodes, &RadialNode::weight);
        if (radial_.finite_part) add_logarithms(position, weight, nodes);
      }
    }
  }

  void add_logarithms(const Triple& point, double weight, Nodes nodes) {
    for (int node = 0; node < nodes.count; ++node) {
      const Wide log_distance = 0.5 * logarithm(wide_dot(nodes.position[node], nodes.position[node]));
      for (Wide& own : nodes.weights[node]) own *= log_distance;
    }
    add_rays(0, point, {1}, weight, nodes, &RadialNode::log_weight);
  }

  void add_rays(int side, const Triple& position, const Triple& shapes, double weight, const Nodes& nodes,
                double RadialNode::* which) {
    const WideVector point = {broadcast(position.x), broadcast(position.y), broadcast(position.z)};
    for (const RadialNode& radial : std::span(radial_.nodes, radial_.count)) {
      NodeSums sums;
      sum_over_nodes({integrals_, setting_, nodes, point, side == 0 ? radial.scale : -radial.scale, sums});
      add_products(side, {shapes.x, shapes.y, shapes.z}, radial, weight * (radial.*which), sums);
    }
  }

  /// `shapes` are the outer element's, times any weight. A product of two shapes is `plain`, plus `varying`
  /// times the inner shape.
  template <class T>
  FARFIELD_INLINE void add_products(int side, const T (&shapes)[3], const RadialNode& radial, double gain,
                                    const NodeSums& sums) {
    const int inner_shapes = shapes_[1 - side];
    const int values = integrals_.values();
    const T weight = shapes[0] + shapes[1] + shapes[2];
    Wide whole[9];
    for (int value = 0; value < values; ++value)
      whole[value] = inner_shapes == 1 ? sums[value][0] : sums[value][0] + sums[value][1] + sums[value][2];
    for (int a = 0; a < shapes_[side]; ++a) {
      const T varying = gain * (radial.terms[1] * means_[side][a] * weight + radial.terms[2] * shapes[a]);
      for (int b = 0; b < inner_shapes; ++b) {
        const int row = side == 0 ? a : b;
        const int column = side == 0 ? b : a;
        const T plain = gain * (radial.terms[0] * mean_products_[row][column] * weight +
                                radial.terms[1] * means_[1 - side][b] * shapes[a]);
        for (int value = 0; value < values; ++value)
          totals_[value][row][column] += whole[value] * plain + sums[value][b] * varying;
      }
    }
  }

  const bem::PairJob& job_;
  const bem::Integrals& integrals_;
  const bem::Panel* panels_[2];
  int shapes_[2];
  double size_;
  double radians_;  ///< In a unit of length.
  double smallest_ = 0;
  bool apart_ = false;
  int cells_left_ = 1 << 23;
  PairSetting setting_;
  RadialRule radial_;
  // Over the shared simplex: of each element's shapes, and of their products.
  Triple means_[2];
  Triple mean_products_[3];
  Wide totals_[9][3][3];
};

}  // namespace farfield::FARFIELD_BACKEND
