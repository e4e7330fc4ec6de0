// One test element and a pack of triangles: their moments by Gauss rules, and the blocks that moments give.
//
// A moment is the mean over both elements of one of the kernel's values, times a shape on each.
#pragma once

#include "fmm/bem/forms/node_sums.hpp"

namespace farfield::FARFIELD_BACKEND {

struct RuleView {
  const bem::TriangleRule::Node* nodes;
  int count;
};

class PairPack {
 public:
  /// `triangle_in(lane)` is an index into `panels`.
  template <class TriangleIn>
  FARFIELD_INLINE PairPack(const bem::Integrals& integrals, const bem::Panel* panels,
                           const TriangleIn& triangle_in)
      : integrals_(integrals) {
    for (int lane = 0; lane < wide_lanes; ++lane) {
      const bem::Panel& panel = panels[triangle_in(lane)];
      set_lane(area_, lane, panel.area);
      for (int axis = 0; axis < 3; ++axis) {
        set_lane(centroid_[axis], lane, panel.centroid[axis]);
        set_lane(setting.trial_normal[axis], lane, panel.normal[axis]);
        for (int corner = 1; corner < 3; ++corner)
          set_lane(corners_[corner][axis], lane, panel.corners[corner][axis] - panel.corners[0][axis]);
      }
    }
    setting.wave = Wave<double>::of({{integrals.wavenumber[0], integrals.wavenumber[1]}});
    nodes_.shapes = integrals.shapes(integrals.trial);
    is_cheap_ = integrals.values() == 1 && (!integrals.slope || integrals.by_parts()) &&
                integrals.shapes(integrals.test) == nodes_.shapes;
  }

  /// Clears the moments. The element must outlast them.
  FARFIELD_INLINE void start(const bem::Panel& element) {
    element_ = &element;
    for (int axis = 0; axis < 3; ++axis) {
      setting.test_normal[axis] = element.normal[axis] - Wide{};
      for (int corner = 1; corner < 3; ++corner)
        own_corners_[corner][axis] = element.corners[corner][axis] - element.corners[0][axis] - Wide{};
    }
    setting.least_square = std::max(squared_size(1e-12 * element.radius), +least_quick_square);
    for (int value = 0; value < integrals_.values(); ++value) {
      FARFIELD_UNROLL
      for (int place = 0; place < 9; ++place) moments[value][place / 3][place % 3] = Wide{};
    }
  }

  /// Adds the product of two rules, so many times in each lane.
  FARFIELD_INLINE void add_gauss_sum(RuleView test, RuleView trial, Wide times) {
    const int test_shapes = integrals_.shapes(integrals_.test);
    for (int first = 0; first < trial.count; first += Nodes::room) {
      place_nodes({trial.nodes + first, std::min(trial.count - first, +Nodes::room)});
      if constexpr (!Device::runs_behind) {
        if (is_cheap_) {
          integrals_.dipole && !integrals_.by_parts() ? add_cheap_sum<true>(test, times)
                                                      : add_cheap_sum<false>(test, times);
          continue;
        }
      }
      for (const bem::TriangleRule::Node* own = test.nodes; own < test.nodes + test.count; ++own) {
        NodeSums sums;
        WideVector point;
        place_point(*own, point);
        sum_over_nodes({integrals_, setting, nodes_, point, 1, sums});
        for (int a = 0; a < test_shapes; ++a) add_row(a, times * own->weight_of(a, test_shapes), sums);
      }
    }
  }

  /// Sets the entries, row by row. `magnetic` is the element's weight.
  FARFIELD_INLINE void block(double magnetic, Wide* entries) const {
    const bool elastic = integrals_.family == bem::Family::elastic;
    const Wide gain =
        area_ * (element_->area * std::numbers::inv_pi / (elastic ? 8 + 8 * integrals_.softness : 4));
    if (integrals_.family == bem::Family::maxwell) return maxwell_block(magnetic, gain, entries);
    if (integrals_.by_parts()) return curl_block(gain, entries);
    if (is_cheap_ && nodes_.shapes == 1) return put_value(entries, gain * moments[0][0][0]);
    const int rows = integrals_.rows();
    const int columns = integrals_.columns();
    const bool complex = integrals_.parts() == 2;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        *entries++ = gain * (elastic ? moments[row % 3 * 3 + column % 3][row / 3][column / 3]
                                     : moments[0][row][column]);
        if (complex) *entries++ = gain * moments[1][row][column];
      }
    }
  }

  PairSetting setting;
  Wide moments[9][3][3];  ///< For each value, test shape and trial shape.

 private:
  /// Relative to each triangle's centroid, so that they serve the next element too.
  FARFIELD_INLINE void place_nodes(RuleView rule) {
    if (rule.nodes == placed_) return;
    placed_ = rule.nodes;
    nodes_.count = rule.count;
    for (int node = 0; node < rule.count; ++node) {
      const bem::TriangleRule::Node& own = rule.nodes[node];
      for (int axis = 0; axis < 3; ++axis) {
        nodes_.position[node][axis] = corners_[1][axis] * own.first + corners_[2][axis] * own.second;
        nodes_.weights[node][axis] = own.weight_of(axis, nodes_.shapes) - Wide{};
      }
    }
  }

  FARFIELD_INLINE void place_point(const bem::TriangleRule::Node& own, WideVector& point) const {
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = (element_->centroid[axis] - centroid_[axis]) + own_corners_[1][axis] * own.first +
                    own_corners_[2][axis] * own.second;
  }

  /// Laplace's layers cost less than a call for each point would, so their sums stay in registers.
  template <bool Dipole, int Shapes = 1>
  FARFIELD_INLINE void add_cheap_sum(RuleView test, Wide times) {
    if constexpr (Shapes == 1) {
      if (nodes_.shapes == 3) return add_cheap_sum<Dipole, 3>(test, times);
    }
    Wide totals[Shapes * Shapes] = {};
    for (const bem::TriangleRule::Node* own = test.nodes; own < test.nodes + test.count; ++own) {
      NodeSums sums;
      WideVector point;
      place_point(*own, point);
      NodeLoop{integrals_, setting, nodes_, point, 1, sums}
          .run_with<ScalarValues<LaplaceKernel, false, Dipole>, Shapes>();
      FARFIELD_UNROLL
      for (int place = 0; place < Shapes * Shapes; ++place)
        totals[place] += sums[0][place % Shapes] * own->weight_of(place / Shapes, Shapes);
    }
    FARFIELD_UNROLL
    for (int place = 0; place < Shapes * Shapes; ++place)
      moments[0][place / Shapes][place % Shapes] += totals[place] * times;
  }

  FARFIELD_INLINE void add_row(int a, Wide weight, const NodeSums& sums) {
    for (int value = 0, values = integrals_.values(); value < values; ++value) {
      moments[value][a][0] += sums[value][0] * weight;
      if (nodes_.shapes == 1) continue;
      moments[value][a][1] += sums[value][1] * weight;
      moments[value][a][2] += sums[value][2] * weight;
    }
  }

  [[nodiscard]] FARFIELD_INLINE Complex<Wide> moment(int pair, int a, int b) const {
    return {moments[2 * pair][a][b], integrals_.has_waves() ? moments[2 * pair + 1][a][b] : Wide{}};
  }

  [[nodiscard]] FARFIELD_INLINE Complex<Wide> total(int pair) const {
    Complex<Wide> sum{};
    for (int place = 0; place < 9; ++place) sum = sum + moment(pair, place / 3, place % 3);
    return sum;
  }

  FARFIELD_INLINE static void between(const WideVector (&corners)[3], int from, int to, WideVector& side) {
    for (int axis = 0; axis < 3; ++axis) side[axis] = corners[to][axis] - corners[from][axis];
  }

  /// A barycentric coordinate's surface curl is the opposite side over twice the area.
  FARFIELD_INLINE void curl_block(Wide gain, Wide* entries) const {
    const Complex<Wide> sum = total(0) * (gain / (area_ * (4 * element_->area)));
    const Wide facing = gain * wide_dot(setting.test_normal, setting.trial_normal);
    for (int place = 0; place < 9; ++place) {
      const int a = place / 3;
      const int b = place % 3;
      WideVector sides[2];
      between(own_corners_, (a + 1) % 3, (a + 2) % 3, sides[0]);
      between(corners_, (b + 1) % 3, (b + 2) % 3, sides[1]);
      const Complex<Wide> entry =
          sum * wide_dot(sides[0], sides[1]) - moment(0, a, b) * setting.wave.square * facing;
      *entries++ = entry.real;
      if (integrals_.parts() == 2) *entries++ = entry.imaginary;
    }
  }

  /// The vector potential and its curl, of the current `y - corner`, each against one test shape.
  struct Potentials {
    Complex<Wide> vector[3];
    Complex<Wide> curl[3];
  };

  [[nodiscard]] FARFIELD_INLINE Potentials potentials_of(int corner, int a) const {
    Potentials found{};
    for (int step = 1; step < 3; ++step) {
      const int b = (corner + step) % 3;
      WideVector side;
      between(corners_, corner, b, side);
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        found.vector[axis] = found.vector[axis] + moment(0, a, b) * side[axis];
        if (!integrals_.magnetic) continue;
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        found.curl[axis] =
            found.curl[axis] + moment(1 + next, a, b) * side[last] - moment(1 + last, a, b) * side[next];
      }
    }
    return found;
  }

  /// Each local function's divergence is 2.
  FARFIELD_INLINE void maxwell_block(double magnetic, Wide gain, Wide* entries) const {
    const Complex<double> square = setting.wave.square;
    const Complex<double> over_square =
        Complex<double>{square.real, -square.imaginary} * (1 / squared_size(square));
    Complex<Wide> of_charge[3];
    for (int row = 0; row < 3; ++row)
      of_charge[row] =
          integrals_.at_points ? total(1 + row) * over_square * 2.0 : total(0) * over_square * -4.0;
    for (int column = 0; column < 3; ++column) {
      Potentials potentials[3];
      for (int a = 0; a < integrals_.shapes(integrals_.test); ++a) potentials[a] = potentials_of(column, a);
      for (int row = 0; row < 3; ++row) {
        Complex<Wide> electric = of_charge[row];
        Complex<Wide> curl{};
        if (integrals_.at_points) {
          electric = electric + potentials[0].vector[row];
          curl = potentials[0].curl[row];
        }
        for (int step = 1; step < 3 && !integrals_.at_points; ++step)
          add_tested(row, (row + step) % 3, potentials[(row + step) % 3], electric, curl);
        const Complex<double> weight{integrals_.electric[0], integrals_.electric[1]};
        put_value(entries + 2 * (3 * row + column), (electric * weight + curl * magnetic) * gain);
      }
    }
  }

  FARFIELD_INLINE void add_tested(int from, int to, const Potentials& potentials, Complex<Wide>& electric,
                                  Complex<Wide>& curl) const {
    WideVector side;
    between(own_corners_, from, to, side);
    const WideVector& n = setting.test_normal;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Wide turned = n[(axis + 1) % 3] * side[(axis + 2) % 3] - n[(axis + 2) % 3] * side[(axis + 1) % 3];
      electric = electric + potentials.vector[axis] * side[axis];
      curl = curl + potentials.curl[axis] * (integrals_.rotated ? turned : side[axis]);
    }
  }

  const bem::Integrals& integrals_;
  const bem::Panel* element_ = nullptr;
  bool is_cheap_;
  Nodes nodes_;
  const bem::TriangleRule::Node* placed_ = nullptr;
  // The corners are relative to each triangle's first.
  WideVector centroid_ = {};
  WideVector corners_[3] = {};
  WideVector own_corners_[3] = {};
  Wide area_ = {};
};

}  // namespace farfield::FARFIELD_BACKEND
