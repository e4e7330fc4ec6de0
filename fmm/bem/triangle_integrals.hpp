// The layers of one flat triangle at a pack of points anywhere, without the factor `1 / (4 pi)`.
//
// About the foot of a point, the radial integrals are exact for any wavenumber, which leaves one integral
// along each edge. The static kernel has those in closed form, and Gauss rules take the smooth rest. With `z`
// the height, `t` the foot's distance inside an edge, `l` the way along it, and `phi(w) = (e^w - 1) / w` at
// `w = i k (R - |z|)`:
//
//   single           e^(i k |z|) sum of t phi / (R + |z|) dl
//   double           e^(i k |z|) sum of sign(z) t (1 - i k |z| phi) / (R (R + |z|)) dl
//   grad single      - sum of outward G dl - normal double
//   grad double      sum of (x - corner) x tangent (1 - i k R) G / R^2 dl + k^2 normal single
#pragma once

#include <algorithm>

#include "fmm/bem/integrand.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

using Doubles = Pack<double>;
using Waves = Complex<Doubles>;

/// The single and double layer, and their derivatives along each point's direction.
template <class Value>
struct Layers {
  Value single;
  Value dipole;
  Value single_slope;
  Value dipole_slope;
};

FARFIELD_INLINE Doubles along(const Doubles (&pack)[3], const bem::Vector3& vector) {
  return pack[0] * vector[0] + pack[1] * vector[1] + pack[2] * vector[2];
}

FARFIELD_INLINE Doubles at_least(Doubles value, double floor) {
  return value > floor ? value : broadcast(floor);
}

FARFIELD_INLINE double largest_lane(Doubles pack) {
  double largest = pack[0];
  for (int lane = 1; lane < lanes<double>; ++lane) largest = std::max(largest, pack[lane]);
  return largest;
}

/// `exp(i k r)`.
FARFIELD_INLINE Waves phase_over(const Wave<double>& wave, Doubles r) {
  const Doubles amplitude = wave.decay == 0 ? broadcast(1.0) : wave.damped<Accuracy::full>(broadcast(1.0), r);
  return wave.oscillation == 0 ? Waves{amplitude, Doubles{}} : wave.shifted<Accuracy::full>(amplitude, r);
}

/// Each edge's length, and its unit tangent and outward normal in the plane.
struct Outline {
  double length[3];
  bem::Vector3 tangent[3];
  bem::Vector3 outward[3];

  FARFIELD_INLINE explicit Outline(const bem::Panel& panel) {
    const bem::Vector3& n = panel.normal;
    for (int edge = 0; edge < 3; ++edge) {
      bem::Vector3& t = tangent[edge];
      for (int axis = 0; axis < 3; ++axis)
        t[axis] = panel.corners[(edge + 1) % 3][axis] - panel.corners[edge][axis];
      length[edge] = std::sqrt(t[0] * t[0] + t[1] * t[1] + t[2] * t[2]);
      const double inverse = 1 / length[edge];
      for (double& component : t) component *= inverse;
      outward[edge] = {t[1] * n[2] - t[2] * n[1], t[2] * n[0] - t[0] * n[2], t[0] * n[1] - t[1] * n[0]};
    }
  }
};

/// A triangle as the points see it, with the static integrals.
struct TriangleView {
  struct Edge {
    double length;
    Doubles inside;      ///< `t`.
    Doubles start;       ///< `l` at its first corner.
    Doubles reach;       ///< The distances to its ends, added.
    Doubles of_inverse;  ///< The integrals of `1 / R`, and of its cube; 0 for a point on the edge.
    Doubles of_cube;
    Doubles outward;  ///< What they are multiplied by in a slope.
    Doubles twist;
  };

  Edge edges[3];
  Doubles height;
  Doubles depth;        ///< The height's size.
  Doubles facing;       ///< The direction along the normal.
  Doubles solid_angle;  ///< Not negative.
  Layers<Doubles> layers = {};

  /// A point within `resolution` of the plane, an edge or a corner lies there. So does one that is `own`, in
  /// the plane.
  FARFIELD_INLINE TriangleView(const bem::Panel& panel, const Outline& outline, const Doubles (&point)[3],
                               const Doubles (&direction)[3], Doubles own, double resolution, bool slopes) {
    Doubles toward[3][3];
    Doubles distance[3];
    FARFIELD_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      auto& d = toward[corner];
      for (int axis = 0; axis < 3; ++axis) d[axis] = panel.corners[corner][axis] - point[axis];
      distance[corner] = square_root(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    }
    height = -along(toward[0], panel.normal);
    height = (absolute(height) > resolution) & (own == 0) & (distance[0] > resolution) &
                     (distance[1] > resolution) & (distance[2] > resolution)
                 ? height
                 : Doubles{};
    depth = absolute(height);
    facing = along(direction, panel.normal);

    // Each edge and the foot span a solid angle. Their halves add up as the arguments of a product.
    Waves turn{broadcast(1.0), Doubles{}};
    FARFIELD_UNROLL
    for (int index = 0; index < 3; ++index) {
      Edge& edge = edges[index];
      const Doubles first = distance[index];
      const Doubles second = distance[(index + 1) % 3];
      edge.length = outline.length[index];
      edge.inside = along(toward[index], outline.outward[index]);
      edge.start = along(toward[index], outline.tangent[index]);
      edge.reach = first + second;
      const Doubles gap = excess(edge, first, second);
      const auto off_edge = (first > resolution) & (second > resolution) &
                            ((depth + absolute(edge.inside) > 2 * resolution) | (gap > resolution));
      const Doubles way_round = edge.reach + edge.length;
      edge.of_inverse = off_edge ? logarithm(way_round / gap) : Doubles{};
      turn = turn * Waves{0.5 * gap * way_round + depth * edge.reach, edge.inside * edge.length};
      layers.single += edge.inside * edge.of_inverse;
      if (!slopes) continue;
      edge.of_cube = off_edge ? 2 * edge.length * edge.reach / (first * second * gap * way_round) : Doubles{};
      edge.outward = along(direction, outline.outward[index]);
      edge.twist = -(edge.inside * facing + height * edge.outward);
      layers.single_slope -= edge.outward * edge.of_inverse;
      layers.dipole_slope += edge.twist * edge.of_cube;
    }
    solid_angle = 2 * upper_angle(absolute(turn.imaginary), turn.real);
    layers.single -= depth * solid_angle;
    layers.dipole = height > 0 ? solid_angle : height < 0 ? -solid_angle : Doubles{};
    layers.single_slope -= facing * layers.dipole;
  }

 private:
  /// `reach - length`, without cancellation beside the edge.
  [[nodiscard]] FARFIELD_INLINE Doubles excess(const Edge& edge, Doubles first, Doubles second) const {
    const Doubles end = edge.start + edge.length;
    const Doubles a = first + absolute(edge.start);
    const Doubles b = second + absolute(end);
    const Doubles beside = (edge.inside * edge.inside + height * height) * (a + b) / (a * b + 1e-300);
    return beside + 2 * at_least(edge.start > -end ? edge.start : -end, 0);
  }
};

}  // namespace farfield::FARFIELD_BACKEND
