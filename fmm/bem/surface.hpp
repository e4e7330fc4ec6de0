// A mesh and a kernel as the method holds them: about the mesh's middle, in a unit near its size.
#pragma once

#include "fmm/bem/clusters.hpp"

namespace farfield::bem {

/// Of any kernel, in the caller's units: 0 for Laplace's, and `i kappa` for Yukawa's.
Complex wavenumber_of(const Kernel& kernel);

/// About the norm of the single layer, and rather less than more. It is a length.
double single_layer_norm(const Mesh& mesh, Complex wavenumber);
double single_layer_norm(const Piece& piece);

/// Refuses a point that is not finite, by name and index.
void check_points(const char* name, std::span<const Point> points);

struct Surface {
  Surface(const Machine& machine, const Kernel& kernel, const Mesh& its_mesh);

  [[nodiscard]] int size() const { return static_cast<int>(panels.size()); }
  [[nodiscard]] Point local(const Point& point) const { return 1 / unit * (point - origin); }
  [[nodiscard]] Point global(const Point& point) const { return origin + unit * point; }
  [[nodiscard]] Cluster cluster_of(int triangle) const {
    return {panels[triangle].centroid, panels[triangle].normal, panels[triangle].radius};
  }

  /// The same row at each centroid, with the normal for its direction.
  [[nodiscard]] std::vector<Row> centroid_rows(Complex value, Complex slope) const;
  /// Rows for a potential or its gradient at the caller's points, which give the caller's units of length.
  [[nodiscard]] std::vector<Row> point_rows(std::span<const Point> points, Quantity quantity) const;

  Mesh mesh;
  Point origin;
  double unit;        ///< A power of two.
  double resolution;  ///< What rounding has done to the caller's coordinates.
  Complex wavenumber;
  double single_norm;
  std::vector<Panel> panels;
  ClusterTree tree;
};

}  // namespace farfield::bem
