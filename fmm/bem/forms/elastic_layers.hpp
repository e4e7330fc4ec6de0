// A solid's layers of a linear function on one triangle, in closed form.
//
// Kelvin's matrix is `(2 + 2 a) / r - grad grad r`, and its tractions have one derivative more. A derivative
// along the triangle leaves integrals over its sides, and the trace gives the rest, since `r` has the
// Laplacian `2 / r`.
#pragma once

#include "fmm/bem/forms/node_sums.hpp"
#include "fmm/bem/forms/simplex.hpp"
#include "fmm/bem/triangle_integrals.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A linear function, with its integrals against `1 / r` and against that kernel's gradient.
struct LinearDensity {
  Doubles at_foot;
  Triple slope;
  Doubles single;
  WideVector gradient;
};

class ElasticLayers {
 public:
  /// `rise` and `of_distance` are the integrals of `l / R` and of `R` along each edge.
  FARFIELD_INLINE ElasticLayers(const TriangleView& view, const Outline& outline, const bem::Vector3& normal,
                                const Doubles (&rise)[3], const Doubles (&of_distance)[3])
      : view_(view), outline_(outline), normal_(normal) {
    for (int axis = 0; axis < 3; ++axis)
      of_direction_[axis] = view.height * view.layers.single * normal[axis];
    for (int index = 0; index < 3; ++index) {
      const TriangleView::Edge& edge = view.edges[index];
      const Doubles square = edge.inside * edge.inside + view.height * view.height;
      const Doubles falling =
          4 * rise[index] / (edge.reach * edge.reach - rise[index] * rise[index] + 1e-300);
      sides_[index] = {
          {},
          {edge.of_inverse, rise[index], of_distance[index] - square * edge.of_inverse},
          {edge.of_cube, falling, edge.of_inverse - square * edge.of_cube, rise[index] - square * falling}};
      for (int axis = 0; axis < 3; ++axis) {
        sides_[index].offset[axis] = view.height * normal[axis] - edge.inside * outline.outward[index][axis];
        of_direction_[axis] -= of_distance[index] * outline.outward[index][axis];
      }
    }
  }

  /// The values of `ElasticValues`, row by row.
  FARFIELD_INLINE void find(const bem::Integrals& integrals, const PairSetting& setting,
                            const LinearDensity& density, Wide* values) const {
    const double a = integrals.softness;
    Matrix matrix;
    if (integrals.power() == 1) {
      second_derivatives(density, matrix);
      for (int place = 0; place < 9; ++place)
        values[place] =
            (place % 4 == 0 ? (2 + 2 * a) * density.single : Wide{}) - matrix[place / 3][place % 3];
      return;
    }
    const WideVector& v = integrals.slope ? setting.test_normal : setting.trial_normal;
    const WideVector& g = density.gradient;
    third_derivatives(density, v, matrix);
    for (int place = 0; place < 9; ++place) {
      const int i = place / 3;
      const int j = place % 3;
      const Wide value = 2 * (matrix[i][j] - (1 + a) * ((i == j ? wide_dot(v, g) : Wide{}) + v[i] * g[j]) -
                              (1 - a) * g[i] * v[j]);
      values[integrals.slope ? 3 * j + i : place] = integrals.slope ? -value : value;
    }
  }

 private:
  using Matrix = WideVector[3];

  /// Along it, the separation is `offset - l tangent`.
  struct Side {
    WideVector offset;
    Doubles over_distance[3];  ///< The integrals of the powers of `l`, over `R` and over its cube.
    Doubles over_cube[4];
  };

  /// Of the density times the powers of `l`, from those of the powers alone.
  template <int Count>
  FARFIELD_INLINE void weigh(const LinearDensity& density, int edge, const Doubles* plain,
                             Doubles (&weighted)[Count]) const {
    const Doubles level =
        density.at_foot + view_.edges[edge].inside * density.slope.dot(triple_of(outline_.outward[edge]));
    for (int power = 0; power < Count; ++power)
      weighted[power] =
          level * plain[power] + density.slope.dot(triple_of(outline_.tangent[edge])) * plain[power + 1];
  }

  /// The Hessian of a function, against the density. `along_side(edge, vector)` sets the integral of the
  /// density times the function's gradient, and `over_face` is that gradient's own.
  template <class AlongSide>
  FARFIELD_INLINE void hessian_of(const LinearDensity& density, const WideVector& over_face, Doubles trace,
                                  const AlongSide& along_side, Matrix& matrix) const {
    for (int place = 0; place < 9; ++place)
      matrix[place / 3][place % 3] = over_face[place % 3] * density.slope[place / 3];
    for (int edge = 0; edge < 3; ++edge) {
      WideVector vector;
      along_side(edge, vector);
      for (int place = 0; place < 9; ++place)
        matrix[place / 3][place % 3] -= vector[place % 3] * outline_.outward[edge][place / 3];
    }
    const Doubles rest = trace - matrix[0][0] - matrix[1][1] - matrix[2][2];
    WideVector across;
    for (int axis = 0; axis < 3; ++axis) across[axis] = along(matrix[axis], normal_) + rest * normal_[axis];
    for (int place = 0; place < 9; ++place)
      matrix[place / 3][place % 3] += across[place % 3] * normal_[place / 3];
  }

  FARFIELD_INLINE void second_derivatives(const LinearDensity& density, Matrix& matrix) const {
    const auto along_side = [&](int edge, WideVector& vector) {
      Doubles powers[2];
      weigh(density, edge, sides_[edge].over_distance, powers);
      for (int axis = 0; axis < 3; ++axis)
        vector[axis] = sides_[edge].offset[axis] * powers[0] - outline_.tangent[edge][axis] * powers[1];
    };
    hessian_of(density, of_direction_, 2 * density.single, along_side, matrix);
  }

  /// With one of them along `v`.
  FARFIELD_INLINE void third_derivatives(const LinearDensity& density, const WideVector& v,
                                         Matrix& matrix) const {
    second_derivatives({broadcast(1.0), {}, view_.layers.single, {}}, matrix);
    const WideVector over_face = {wide_dot(matrix[0], v), wide_dot(matrix[1], v), wide_dot(matrix[2], v)};
    const auto along_side = [&](int edge, WideVector& vector) {
      const Side& side = sides_[edge];
      Doubles first[1];
      Doubles cubes[3];
      weigh(density, edge, side.over_distance, first);
      weigh(density, edge, side.over_cube, cubes);
      const Doubles level = wide_dot(side.offset, v);
      const Doubles fall = along(v, outline_.tangent[edge]);
      for (int axis = 0; axis < 3; ++axis)
        vector[axis] = v[axis] * first[0] - side.offset[axis] * (level * cubes[0] - fall * cubes[1]) +
                       outline_.tangent[edge][axis] * (level * cubes[1] - fall * cubes[2]);
    };
    hessian_of(density, over_face, 2 * wide_dot(density.gradient, v), along_side, matrix);
  }

  const TriangleView& view_;
  const Outline& outline_;
  const bem::Vector3& normal_;
  Side sides_[3];
  WideVector of_direction_;  ///< The integral of the unit vector from the source.
};

}  // namespace farfield::FARFIELD_BACKEND
