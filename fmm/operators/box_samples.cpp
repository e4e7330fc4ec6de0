#include "fmm/operators/box_samples.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "fmm/operators/operators.hpp"

namespace farfield {
namespace {

struct GaussNode {
  double place;
  double weight;
};

/// The positive nodes of the Gauss-Legendre rule with an even number of them, by Newton's method.
std::vector<GaussNode> positive_gauss_nodes(int count) {
  std::vector<GaussNode> nodes;
  for (int index = 0; index < count / 2; ++index) {
    double x = std::cos(std::numbers::pi * (index + 0.75) / (count + 0.5));
    double slope = 1;
    for (int step = 0; step < 8; ++step) {
      double lower = 1;
      double value = x;
      for (int n = 2; n <= count; ++n) {
        lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
      }
      slope = count * (x * value - lower) / (x * x - 1);
      x -= value / slope;
    }
    nodes.push_back({x, 2 / ((1 - x * x) * slope * slope)});
  }
  return nodes;
}

struct Shell {
  int along_edge;
  double size;
  double weight;
};

std::vector<Shell> shells_for(int degree, std::complex<double> wavenumber) {
  const bool two_families = std::imag(wavenumber * wavenumber) != 0;
  const int along_edge = samples_along_edge(degree);
  // The lowest resonance is at 2.72.
  if (!two_families && std::fabs(wavenumber.real()) < 2) return {{along_edge, 1, 1}};
  const double depth = std::min({0.4, 1.2 / std::abs(wavenumber), two_families ? 1.5 / degree : 1});
  return {{along_edge, 1, 1}, {two_families ? along_edge : 2 * (along_edge / 5 + 1), 1 - depth, 0.25}};
}

}  // namespace

BoxSamples::BoxSamples(int degree, std::complex<double> wavenumber) {
  const std::vector<Shell> shells = shells_for(degree, wavenumber);
  int count = 0;
  for (const Shell& shell : shells) count += 3 * shell.along_edge * shell.along_edge / 4;
  points.resize(8 * count, 3);
  root_weights.resize(count);
  int row = 0;
  for (const Shell& shell : shells) {
    const std::vector<GaussNode> nodes = positive_gauss_nodes(shell.along_edge);
    for (int face = 0; face < 3; ++face) {
      for (const GaussNode& u : nodes) {
        for (const GaussNode& v : nodes) {
          points(row, face) = shell.size;
          points(row, (face + 1) % 3) = shell.size * u.place;
          points(row, (face + 2) % 3) = shell.size * v.place;
          root_weights[row++] = std::sqrt(shell.weight * u.weight * v.weight);
        }
      }
    }
  }
  root_weights.normalize();
  for (int reflection = 1; reflection < 8; ++reflection) {
    for (int axis = 0; axis < 3; ++axis) {
      points.col(axis).segment(reflection * count, count) =
          points.col(axis).head(count) * reflection_sign(1 << axis, reflection);
    }
  }
}

std::vector<int> BoxSamples::origins(const Turn& turn) const {
  const auto count = static_cast<int>(points.rows());
  std::map<std::array<double, 3>, int> turned;
  for (int row = 0; row < count; ++row)
    turned[{points(row, turn[0]), points(row, turn[1]), points(row, turn[2])}] = row;
  std::vector<int> rows(count);
  for (int row = 0; row < count; ++row)
    rows[row] = turned.at({points(row, 0), points(row, 1), points(row, 2)});
  return rows;
}

}  // namespace farfield
