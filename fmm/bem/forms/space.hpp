// A space of functions on a mesh, or of values at points, each made of its elements' local functions.
#pragma once

#include "fmm/bem/forms/pair_job.hpp"
#include "fmm/bem/sparse_rows.hpp"
#include "fmm/bem/surface.hpp"

namespace farfield::bem {

/// Shares in runs: those of each element, or those of each function.
struct ShareRuns {
  std::vector<int> begin;
  std::vector<Share> shares;

  [[nodiscard]] std::span<const Share> operator[](int run) const {
    return std::span(shares).first(begin[run + 1]).subspan(begin[run]);
  }
  [[nodiscard]] int size() const { return static_cast<int>(begin.size()) - 1; }
};

/// Its functions are numbered in a vector of `size` numbers, which may hold others too.
struct Space {
  Basis basis = Basis::constant;
  int components = 1;  ///< Of a local function's values.
  int elements = 0;
  int size = 0;
  std::vector<Share> shares = {};

  [[nodiscard]] ShareRuns by_element() const;
  [[nodiscard]] ShareRuns by_function() const;
  /// With each share's factor times `weight(share)`, and without those for which that is 0.
  [[nodiscard]] Space weighted(const std::function<double(const Share&)>& weight) const;

  /// A local function at a node. A scalar's value is the first of the three.
  [[nodiscard]] Point local_value(const Panel& panel, const TriangleRule::Node& node, int local) const {
    if (basis == Basis::rwg) return TriangleRule::point(panel, node) - panel.corners[local];
    Point value{};
    value[local % components] = TriangleRule::Node{node.first, node.second, 1}.weight_of(
        local / components, basis == Basis::linear ? 3 : 1);
    return value;
  }
};

// The components of each function are adjacent, and the functions are numbered from `first`.

/// A constant on each of so many triangles or points. A `linear` basis holds them as sums.
Space constant_space(int elements, int components, int first = 0, Basis basis = Basis::constant);
/// A hat function for each vertex.
Space linear_space(const Mesh& mesh, int components, int first = 0);
/// For each of `current_edges(mesh)`, a current of unit density across it.
Space rwg_space(const Surface& surface);

/// Adds the products of two spaces' functions, integrated over the triangles. With `rotated`, the first is
/// `n x f`.
void add_mass(const Surface& surface, const Space& test, const Space& trial, SparseEntries& entries,
              bool rotated = false);

/// For each function, the mean of its elements' centroids.
std::vector<Point> function_places(const ShareRuns& by_function, std::span<const Panel> elements);

}  // namespace farfield::bem
