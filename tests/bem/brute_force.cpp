#include "tests/bem/brute_force.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace farfield::testing {
namespace {

using Corners = std::array<Point, 3>;
using Four = std::array<Complex, 4>;
constexpr Complex i{0, 1};

constexpr double nodes[] = {0.0337652428984240, 0.1693953067668678, 0.3806904069584016,
                            0.6193095930415985, 0.8306046932331322, 0.9662347571015760};
constexpr double weights[] = {0.0856622461895852, 0.1803807865240693, 0.2339569672863455,
                              0.2339569672863455, 0.1803807865240693, 0.0856622461895852};

Point mix(const Point& a, const Point& b, double share) {
  return {a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])};
}
Point from_to(const Point& a, const Point& b) { return {b[0] - a[0], b[1] - a[1], b[2] - a[2]}; }
double inner(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double distance(const Point& a, const Point& b) { return std::sqrt(inner(from_to(a, b), from_to(a, b))); }

/// About the origin, which is the target.
struct Target {
  Complex k;
  Point direction;
  Point normal;
  Four sums = {};

  void add_triangle(Corners p, double area) {
    while (distance(p[0], p[1]) < std::max(distance(p[1], p[2]), distance(p[2], p[0])))
      std::ranges::rotate(p, p.begin() + 1);
    const Point middle = mix(p[0], p[1], 0.5);
    if (const double size = distance(p[0], p[1]);
        size > 0.5 * distance(middle, {}) || size * std::abs(k) > 2) {
      add_triangle({p[0], middle, p[2]}, area / 2);
      return add_triangle({middle, p[1], p[2]}, area / 2);
    }
    for (int node = 0; node < 36; ++node) {
      const Point y = mix(p[2], mix(p[0], p[1], nodes[node % 6]), nodes[node / 6]);
      const double r = distance(y, {});
      const Complex g = (k == 0.0 ? 1 : std::exp(i * k * r)) *
                        (2 * area * weights[node % 6] * weights[node / 6] * nodes[node / 6] / r);
      const Complex first = g * (i * k * r - 1.0) / (r * r);
      const Complex second = g * (3.0 - 3.0 * i * k * r - k * k * r * r) / (r * r * r * r);
      sums[single] += g;
      sums[dipole] += first * inner(y, normal);
      sums[adjoint] -= first * inner(y, direction);
      sums[hypersingular] +=
          second * inner(y, normal) * inner(y, direction) + first * inner(normal, direction);
    }
  }

  /// The sector of the target's own triangle between two points of an edge, in polar coordinates.
  void add_sector(const Point& a, const Point& b, double area) {
    const Point middle = mix(a, b, 0.5);
    if (distance(a, b) > 0.3 * distance(middle, {}) || distance(a, b) * std::abs(k) > 2) {
      add_sector(a, middle, area / 2);
      return add_sector(middle, b, area / 2);
    }
    for (int node = 0; node < 6; ++node) {
      const double r = distance(mix(a, b, nodes[node]), {});
      const double angle = 2 * area * weights[node] / (r * r);
      sums[single] += angle * (k == 0.0 ? r : (std::exp(i * k * r) - 1.0) / (i * k));
      sums[hypersingular] += angle * (std::exp(i * k * r) / r - i * k);
    }
  }
};

template <class Coefficient>
Vector legendre_sum(double k, const std::vector<Point>& directions, const Coefficient& coefficient) {
  Vector sums(directions.size());
  for (unsigned n = 0; n < k + 15; ++n) {
    const auto hankel = [&](unsigned order) {
      return Complex(std::sph_bessel(order, k), std::sph_neumann(order, k));
    };
    const Complex factor =
        (2.0 * n + 1) * coefficient(std::pow(i, n), hankel(n), n / k * hankel(n) - hankel(n + 1));
    for (std::size_t index = 0; index < sums.size(); ++index)
      sums[index] += factor * std::legendre(n, directions[index][2] / distance(directions[index], {}));
  }
  return sums;
}

}  // namespace

std::array<Vector, 4> brute_force_rows(const Mesh& mesh, Complex k, const Point& point,
                                       const Point& direction, int own) {
  std::array<Vector, 4> rows;
  for (int triangle = 0; triangle < std::ssize(mesh.triangles()); ++triangle) {
    Corners p;
    for (int corner = 0; corner < 3; ++corner)
      p[corner] = from_to(point, mesh.vertices()[mesh.triangles()[triangle][corner]]);
    Target target{k, direction, mesh.normals()[triangle]};
    if (triangle != own) target.add_triangle(p, mesh.areas()[triangle]);
    for (int edge = 0; edge < 3 && triangle == own; ++edge)
      target.add_sector(p[edge], p[(edge + 1) % 3], mesh.areas()[triangle] / 3);
    for (int layer = 0; layer < 4; ++layer)
      rows[layer].push_back(target.sums[layer] / (4 * std::numbers::pi));
  }
  return rows;
}

Complex row_times(const Vector& row, const Vector& x) {
  Complex sum = 0;
  for (std::size_t index = 0; index < row.size(); ++index) sum += row[index] * x[index];
  return sum;
}

double norm_of(const Vector& values) {
  double norm = 0;
  for (const Complex value : values) norm = std::hypot(norm, std::abs(value));
  return norm;
}

double relative_error(const Vector& found, const Vector& right) {
  if (found.size() != right.size()) return HUGE_VAL;
  Vector errors = found;
  for (std::size_t index = 0; index < right.size(); ++index) errors[index] -= right[index];
  return norm_of(errors) / norm_of(right);
}

Vector dense_solution(std::vector<Vector> rows, Vector right_side) {
  const std::size_t size = rows.size();
  for (std::size_t step = 0; step < size; ++step) {
    std::size_t pivot = step;
    for (std::size_t row = step; row < size; ++row)
      pivot = std::norm(rows[row][step]) > std::norm(rows[pivot][step]) ? row : pivot;
    std::swap(rows[step], rows[pivot]);
    std::swap(right_side[step], right_side[pivot]);
    for (std::size_t row = 0; row < size; ++row) {
      const Complex factor = row == step ? 0 : rows[row][step] / rows[step][step];
      for (std::size_t column = step; column < size; ++column)
        rows[row][column] -= factor * rows[step][column];
      right_side[row] -= factor * right_side[step];
    }
  }
  for (std::size_t row = 0; row < size; ++row) right_side[row] /= rows[row][row];
  return right_side;
}

Vector sphere_series(double k, bool rigid, const std::vector<Point>& directions) {
  return legendre_sum(k, directions, [&](Complex turn, Complex hankel, Complex slope) {
    return turn * i / (rigid ? k * k * slope : -k * hankel);
  });
}

Vector rigid_sphere_far_field(double k, const std::vector<Point>& directions) {
  return legendre_sum(k, directions, [&](Complex /*turn*/, Complex /*hankel*/, Complex slope) {
    return i / k * slope.real() / slope;
  });
}

}  // namespace farfield::testing
