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

/// From the first octant's points, each with its weight as a fourth number.
BoxSamples mirrored(const std::vector<std::array<double, 4>>& octant) {
  const auto count = std::ssize(octant);
  BoxSamples samples{PointRows(8 * count, 3), Eigen::VectorXd(count)};
  for (Eigen::Index row = 0; row < 8 * count; ++row) {
    for (int axis = 0; axis < 3; ++axis)
      samples.points(row, axis) =
          octant[row % count][axis] * reflection_sign(1 << axis, static_cast<int>(row / count));
    samples.root_weights[row % count] = std::sqrt(octant[row % count][3]);
  }
  samples.root_weights.normalize();
  return samples;
}

/// A shell with one point along each edge has only its corners.
BoxSamples covering(const std::vector<Shell>& shells) {
  std::vector<std::array<double, 4>> octant;
  for (const auto& [along_edge, size, weight] : shells) {
    if (along_edge == 1) octant.push_back({size, size, size, weight});
    const std::vector<GaussNode> nodes = positive_gauss_nodes(along_edge);
    for (int face = 0; face < 3; ++face) {
      for (const GaussNode& u : nodes) {
        for (const GaussNode& v : nodes) {
          std::array<double, 4>& point = octant.emplace_back();
          point[face] = size;
          point[(face + 1) % 3] = size * u.place;
          point[(face + 2) % 3] = size * v.place;
          point[3] = weight * u.weight * v.weight;
        }
      }
    }
  }
  return mirrored(octant);
}

}  // namespace

BoxSamples BoxSamples::on_faces(int degree, std::complex<double> wavenumber) {
  return covering(shells_for(degree, wavenumber));
}

BoxSamples BoxSamples::in_volume(int degree) {
  const int half = degree / 2 + 1;
  const auto node = [&](int index) { return std::cos(std::numbers::pi * (index % half + 0.5) / (2 * half)); };
  std::vector<std::array<double, 4>> octant(half * half * half);
  for (int index = 0; index < std::ssize(octant); ++index)
    octant[index] = {node(index), node(index / half), node(index / (half * half)), 1};
  return mirrored(octant);
}

BoxSamples BoxSamples::on_shells(int degree, int full_degree, bool drawn_in) {
  std::vector<Shell> shells{{shell_edge(degree), 1, 1}};
  const int inner = full_degree / 2;
  for (int family = 1; family <= inner; ++family) {
    const int along_edge = shell_edge(full_degree - 2 * family);
    const double size = std::cos(std::numbers::pi * family / (2 * inner + 1));
    shells.push_back({along_edge, along_edge == 1 ? 0.7 * size : size, 1});
  }
  // At this size the moments that the points cannot follow are about those of an evenly filled box.
  for (Shell& shell : shells) shell.size *= drawn_in ? 1 - 0.45 / std::max(shell_edge(degree), 2) : 1;
  return covering(shells);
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
