#include "fmm/bem/surface.hpp"

#include "fmm/arguments.hpp"

namespace farfield::bem {

Complex wavenumber_of(const Kernel& kernel) { return spec_of(kernel).wavenumber; }

double single_layer_norm(const Piece& piece) { return piece.area / (4 * length(piece.upper - piece.lower)); }

double single_layer_norm(const Mesh& mesh, Complex wavenumber) {
  double norm = 0;
  for (const Piece& piece : mesh.pieces()) norm = std::max(norm, single_layer_norm(piece));
  return std::min(norm, 0.5 / std::abs(wavenumber));
}

void check_points(const char* name, std::span<const Point> points) {
  for (std::size_t index = 0; index < points.size(); ++index) {
    for (const double coordinate : points[index]) {
      if (!std::isfinite(coordinate))
        refuse("{}[{}] is {}", name, index, std::isnan(coordinate) ? "NaN" : "infinite");
    }
  }
}

Surface::Surface(const Machine& machine, const Kernel& kernel, const Mesh& its_mesh)
    : mesh(its_mesh), panels(mesh.size()) {
  const MeshReport& report = mesh.report();
  unit = std::ldexp(1.0, std::ilogb(meshing::magnitude(report.upper - report.lower)));
  // A mesh about the caller's origin stays there, and keeps all its bits.
  for (int axis = 0; axis < 3; ++axis)
    origin[axis] = std::trunc((report.lower[axis] / 2 + report.upper[axis] / 2) / (4 * unit)) * 4 * unit;
  resolution = 1e-15 * std::max(meshing::magnitude(report.lower), meshing::magnitude(report.upper)) / unit;
  wavenumber = wavenumber_of(kernel) * unit;

  const std::vector<Point>& vertices = mesh.vertices();
  const std::vector<Triangle>& triangles = mesh.triangles();
  machine.for_each(panels.size(), 4096, [&](int triangle) {
    Panel& panel = panels[triangle];
    for (int corner = 0; corner < 3; ++corner)
      panel.corners[corner] = local(vertices[triangles[triangle][corner]]);
    const auto& [a, b, c] = panel.corners;
    const Point doubled = meshing::area_vector(panel.corners);
    panel.centroid = a + 1.0 / 3 * ((b - a) + (c - a));
    panel.normal = meshing::unit(doubled);
    panel.area = length(doubled) / 2;
    panel.radius =
        std::max({length(a - panel.centroid), length(b - panel.centroid), length(c - panel.centroid)});
  });
  tree = ClusterTree(machine, size(), [&](int triangle) { return cluster_of(triangle); });
  single_norm = single_layer_norm(mesh, wavenumber_of(kernel)) / unit;
}

std::vector<Row> Surface::centroid_rows(Complex value, Complex slope) const {
  std::vector<Row> rows;
  rows.reserve(panels.size());
  for (int triangle = 0; triangle < size(); ++triangle)
    rows.push_back({panels[triangle].centroid, panels[triangle].normal, value, slope, triangle});
  return rows;
}

std::vector<Row> Surface::point_rows(std::span<const Point> points, Quantity quantity) const {
  std::vector<Row> rows;
  for (const Point& point : points) {
    if (!(meshing::magnitude(local(point)) < 1e30))
      refuse("points[{}] is more than 1e30 times the mesh's size away from it", &point - points.data());
    if (quantity == Quantity::potential) rows.push_back({local(point), {}, 1});
    for (int axis = 0; axis < 3 && quantity == Quantity::gradient; ++axis) {
      rows.push_back({local(point), {}, 0, 1 / unit});
      rows.back().direction[axis] = 1;
    }
  }
  return rows;
}

}  // namespace farfield::bem
