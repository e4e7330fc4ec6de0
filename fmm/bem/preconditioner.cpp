#include "fmm/bem/preconditioner.hpp"

#include "fmm/bem/sparse_rows.hpp"
#include "kernels/range.hpp"

namespace farfield::bem {
namespace {

/// A band's own triangles, and then the others that are nearest to any of them.
std::vector<int> neighbourhood(const Surface& surface, int band, std::size_t count) {
  const std::span<const int> members = surface.tree.members(band);
  const auto distance_to = [&](const Point& centre) {
    double least = HUGE_VAL;
    for (const int member : members)
      least = std::min(
          least, dot(surface.panels[member].centroid - centre, surface.panels[member].centroid - centre));
    return std::sqrt(least);
  };
  std::vector<std::pair<double, int>> found;
  count = std::min(count, surface.panels.size());
  for (double reach = 2.5 * std::sqrt(surface.panels[members[0]].area); found.size() + members.size() < count;
       reach *= 1.5) {
    found.clear();
    surface.tree.search(
        [&](const Cluster& cluster) { return distance_to(cluster.centre) <= reach + cluster.radius; },
        [&](int triangle) {
          const double distance = distance_to(surface.panels[triangle].centroid);
          if (distance <= reach && std::ranges::find(members, triangle) == members.end())
            found.emplace_back(distance, triangle);
        });
  }
  std::vector<int> nearest(members.begin(), members.end());
  std::ranges::nth_element(found, found.begin() + static_cast<std::ptrdiff_t>(count - members.size()));
  for (std::size_t index = 0; nearest.size() < count; ++index) nearest.push_back(found[index].second);
  return nearest;
}

void invert_band(const Machine& machine, const Layers& layers, const Integrand& integrand, bool complex,
                 const std::vector<int>& local, BandValues* rows) {
  const int count = static_cast<int>(local.size());
  const int size = host::round_up(count, band_height);
  std::vector<BandValues> matrix(size / band_height * size);
  for (int first = 0; first < count; first += band_height) {
    machine.loops.integrate(
        integrand, layers.band_of(std::span(local).subspan(first, std::min(band_height, count - first))),
        local, &matrix[first / band_height * size], nullptr);
  }
  const auto add = [&](int row, int column, Complex value, double kept) {
    auto& parts = matrix[row / band_height * size + column].parts;
    parts[0][row % band_height] = kept * parts[0][row % band_height] + value.real();
    parts[1][row % band_height] = kept * parts[1][row % band_height] + value.imag();
  };
  for (int row = 0; row < count; ++row) add(row, row, layers.diagonal[local[row]], 1);
  for (int row = count; row < size; ++row) {
    for (int column = 0; column < size; ++column) add(row, column, row == column ? 1 : 0, 0);
  }
  std::vector<BandValues> inverse(size);
  if (!machine.loops.invert(matrix.data(), size, 1, complex, inverse.data()))
    throw std::runtime_error("the equations are singular: look for triangles that lie on top of each other");
  std::copy_n(inverse.begin(), count, rows);
}

}  // namespace

Sparse local_inverse(const Machine& machine, const Layers& layers, int local_rows) {
  const Surface& surface = *layers.surface;
  const Layers::Kinds kinds = layers.kinds();
  Pattern pattern{surface.tree.padded_order(), std::vector<std::vector<int>>(surface.tree.bands())};
  machine.for_each(pattern.columns.size(), 64,
                   [&](int band) { pattern.columns[band] = neighbourhood(surface, band, local_rows); });
  Sparse form;
  form.rows = form.columns = surface.size();
  form.complex = kinds.complex;
  const Integrand whole = layers.integrand(1e-3, kinds.slopes);
  return fill_bands(machine, form, pattern, [&](int band, BandValues* rows) {
    Integrand integrand = whole;
    // A wave that barely turns across the neighbourhood does not repay its integrals.
    if (std::abs(whole.wavenumber) * surface.tree.band(band).widest < 0.05) integrand.wavenumber = 0;
    invert_band(machine, layers, integrand, kinds.complex, pattern.columns[band], rows);
  });
}

Sparse inverse_diagonal(const Layers& layers) {
  const int size = layers.surface->size();
  SparseRows rows(size, size);
  for (int row = 0; row < size; ++row) {
    rows.add(row, 1.0 / layers.diagonal[row]);
    rows.end_row();
  }
  return rows.matrix();
}

}  // namespace farfield::bem
