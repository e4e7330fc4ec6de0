// The Gauss points that stand for the triangles in the multipole sum, and the pairs for which they will not
// do.
//
// Each triangle has the plainest rule, or a finer one where a wave turns too far across it. A pair is near
// where the plainest rule's error, summed over all pairs at such distances, would exceed the allowance.
#pragma once

#include "fmm/bem/layers.hpp"
#include "fmm/bem/rules.hpp"

namespace farfield::bem {

/// The arrays behind `GaussPoints`.
struct Sources {
  std::vector<int> begin;
  std::vector<Point> points;
  std::vector<double> weights;

  [[nodiscard]] GaussPoints view() const { return {begin.data(), points.data(), weights.data()}; }
};

/// Some of a matrix's rows, in bands.
struct RowSet {
  std::vector<int> rows;  ///< What the tree's indices stand for.
  std::shared_ptr<const ClusterTree> tree;

  [[nodiscard]] std::vector<int> band(int index) const;
};

class Quadrature {
 public:
  /// `plainest` is an index into `triangle_rules()`. Where it is `forced`, no triangle gets a finer rule.
  Quadrature(const Layers& layers, Layers::Kinds kinds, const Allowance& allowance, int plainest,
             bool forced);

  /// The one that costs least for so many products.
  static Quadrature cheapest(const Machine& machine, const Layers& layers, Layers::Kinds kinds,
                             const Allowance& allowance, const RowSet& rows, int products);

  [[nodiscard]] int plainest() const { return plainest_; }
  [[nodiscard]] Sources sources(const Machine& machine) const;
  [[nodiscard]] double source_count() const;

  struct Near {
    std::vector<int> triangles;
    /// So many, the first, need the kernel itself. For the others the static kernel has the same correction.
    std::size_t with_waves = 0;
  };

  /// The triangles that are near any row of a band.
  [[nodiscard]] Near near_triangles(const RowSet& rows, int band) const;
  /// About how many pairs that makes in all.
  [[nodiscard]] double likely_corrections(const Machine& machine, const RowSet& rows) const;

  /// A row close to a Gauss point gets a large term, which the correction takes out again. This is the
  /// relative error that the sum may make in such terms, for each row of the set.
  [[nodiscard]] std::vector<double> needed_precision(const Machine& machine, const RowSet& rows) const;

 private:
  [[nodiscard]] const TriangleRule& rule_for(const Panel& panel) const;
  /// Whether this `share` of the error is too much.
  [[nodiscard]] bool is_near(const Cluster& rows, const Cluster& triangles, double distance, double reach,
                             double share = 1) const;
  /// Beyond this, the kernel has decayed beside what the nearest triangles give these rows.
  [[nodiscard]] double reach_of(const Cluster& rows) const;

  const Layers* layers_;
  const Surface* surface_;
  Allowance allowance_;
  int plainest_;
  std::vector<double> widest_;  ///< The greatest radius for each rule that may be used.
  double resolved_radius_;  ///< Wider triangles are integrated exactly wherever the kernel has not decayed.
  double decayed_distance_;
  // The errors of the layers over their allowances, without the power of radius over distance.
  double single_ = 0;
  double double_ = 0;
  double adjoint_ = 0;
  double hypersingular_ = 0;
  double radians_ = 0;  ///< In a unit of length.
  Layers::Kinds kinds_;
  int order_;
};

}  // namespace farfield::bem
