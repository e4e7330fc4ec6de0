// A binary tree over points with directions, whose leaves are bands.
//
// Points are halved along their longest axis, at a multiple of the bands' height. So only the last band is
// short, and a node's points are a run of `order`.
#pragma once

#include <numeric>
#include <vector>

#include "fmm/bem/machine.hpp"
#include "fmm/mesh/geometry.hpp"

namespace farfield::bem {

// NOLINTBEGIN(misc-unused-using-decls)
using meshing::cross;
using meshing::dot;
using meshing::length;
using meshing::operator+;
using meshing::operator-;
using meshing::operator*;
// NOLINTEND(misc-unused-using-decls)

/// A unit vector, from one of any size but 0.
inline Point direction_of(const Point& vector) {
  const double size = meshing::magnitude(vector);
  return meshing::unit({vector[0] / size, vector[1] / size, vector[2] / size});
}

inline std::vector<int> first_indices(std::size_t count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

inline std::size_t bands_for(std::size_t rows) { return (rows + band_height - 1) / band_height; }

inline std::span<const int> band_in(std::span<const int> rows, int band) {
  const std::size_t first = std::size_t{band_height} * band;
  return rows.subspan(first, std::min<std::size_t>(band_height, rows.size() - first));
}

/// Bounds on some points, or on one. A direction counts the same as its opposite.
struct Cluster {
  Point centre = {};
  Point direction = {};
  double widest = 0;  ///< The greatest radius of a triangle among them.
  double radius = 0;
  double thickness = 0;  ///< How far a point lies from the centre along `direction`.
  double spread = 0;     ///< How far a point's direction is from that.
};

inline double turn_between(const Point& a, const Point& b) { return length(dot(a, b) < 0 ? a + b : a - b); }

class ClusterTree {
 public:
  ClusterTree() = default;
  /// `single(index)` is the cluster of one point.
  ClusterTree(const Machine& machine, int count, const std::function<Cluster(int)>& single);

  [[nodiscard]] int bands() const { return static_cast<int>(leaves_.size()); }
  [[nodiscard]] const Cluster& whole() const { return nodes_[0]; }
  [[nodiscard]] const Cluster& band(int index) const { return nodes_[leaves_[index]]; }
  [[nodiscard]] std::span<const int> members(int index) const { return band_in(order_, index); }

  /// The points band by band, padded with -1.
  [[nodiscard]] std::vector<int> padded_order() const;

  /// Calls `visit(index)` for each point, but for those under a cluster for which `enter` is false.
  template <class Enter, class Visit>
  void search(const Enter& enter, const Visit& visit) const {
    search_below({0, 0, bands()}, enter, visit);
  }

 private:
  /// A node's first child follows it, and its second follows all of the first's descendants.
  struct Branch {
    int node;
    int first_band;
    int bands;

    [[nodiscard]] Branch first() const { return {node + 1, first_band, bands / 2}; }
    [[nodiscard]] Branch second() const {
      return {node + bands / 2 * 2, first_band + bands / 2, bands - bands / 2};
    }
  };

  template <class Enter, class Visit>
  void search_below(Branch branch, const Enter& enter, const Visit& visit) const {
    for (; enter(nodes_[branch.node]); branch = branch.second()) {
      if (branch.bands == 1) {
        for (const int index : members(branch.first_band)) visit(index);
        return;
      }
      search_below(branch.first(), enter, visit);
    }
  }

  std::vector<int> order_;
  std::vector<int> leaves_;
  std::vector<Cluster> nodes_;
};

}  // namespace farfield::bem
