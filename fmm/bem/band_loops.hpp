// The host's loop over a band of rows.
#pragma once

#include "fmm/bem/wave_remainder.hpp"
#include "kernels/helmholtz.hpp"
#include "kernels/laplace.hpp"
#include "kernels/pair_terms.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr double over_four_pi = 0.25 * std::numbers::inv_pi;

FARFIELD_INLINE Complex<double> plain(std::complex<double> z) { return {z.real(), z.imag()}; }
FARFIELD_INLINE Waves widened(Doubles real) { return {real, Doubles{}}; }
FARFIELD_INLINE Waves widened(Waves waves) { return waves; }

/// A pack of a band's rows.
struct RowPack {
  Doubles point[3];
  Doubles direction[3];

  FARFIELD_INLINE RowPack(const bem::Band& band, int lane) {
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = load<double>(band.point[axis] + lane);
      direction[axis] = load<double>(band.direction[axis] + lane);
    }
  }
};

/// Takes out what the multipole sum adds for a triangle, by the same formulas: nothing at `r = 0`.
template <class Kernel, class Value>
FARFIELD_INLINE void subtract_gauss_sum(const bem::Integrand& integrand, int triangle, const RowPack& rows,
                                        const Wave<double>& wave, Layers<Value>& layers) {
  const bem::GaussPoints& gauss = integrand.subtracted;
  if (gauss.begin == nullptr) return;
  const bem::Vector3& normal = integrand.panels[triangle].normal;
  for (int source = gauss.begin[triangle]; source < gauss.begin[triangle + 1]; ++source) {
    Doubles d[3];
    for (int axis = 0; axis < 3; ++axis) d[axis] = rows.point[axis] - gauss.points[source][axis];
    const Doubles square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const Doubles inverse = square > 0 ? 1 / square_root(square) : Doubles{};
    const auto& [f] = Factors<Kernel, 2, Doubles>::template at<Accuracy::full>(wave, square, inverse);
    const double weight = gauss.weights[source];
    const Doubles lift = along(d, normal) * inverse * weight;
    layers.single = layers.single - f[0] * weight;
    layers.dipole = layers.dipole + f[1] * lift;
    if (!integrand.slopes) continue;
    const Doubles lean =
        (d[0] * rows.direction[0] + d[1] * rows.direction[1] + d[2] * rows.direction[2]) * inverse;
    layers.single_slope = layers.single_slope - f[1] * (lean * weight);
    layers.dipole_slope = layers.dipole_slope + f[2] * (lean * lift) +
                          f[1] * (inverse * weight * along(rows.direction, normal));
  }
}

template <class Value>
FARFIELD_INLINE void store_entry(const bem::Band& band, int lane, const bem::Column& column,
                                 const Layers<Value>& layers, bool slopes, bem::BandValues& entry) {
  const Complex<double> charge = plain(column.charge) * over_four_pi;
  const Complex<double> dipole = plain(column.dipole) * over_four_pi;
  const auto weighted = [&](const double (&weights)[2][bem::band_height], Value of_charge, Value of_dipole) {
    return Waves{load<double>(weights[0] + lane), load<double>(weights[1] + lane)} *
           (widened(of_charge) * charge + widened(of_dipole) * dipole);
  };
  Waves sum = weighted(band.value, layers.single, layers.dipole);
  if (slopes) sum = sum + weighted(band.slope, layers.single_slope, layers.dipole_slope);
  store(entry.parts[0] + lane, sum.real);
  store(entry.parts[1] + lane, sum.imaginary);
}

inline void integrate_band(const bem::Integrand& integrand, const bem::Band& band,
                           std::span<const int> columns, bem::BandValues* entries, double* static_sums) {
  // Below this the wavenumber changes no digit.
  const bool waves = std::abs(integrand.wavenumber) > 1e-100;
  const Wave<double> wave = Wave<double>::of({plain(integrand.wavenumber)});
  const WaveRemainder remainder(integrand);
  for (const int triangle : columns) {
    const bem::Panel& panel = integrand.panels[triangle];
    const Outline outline(panel);
    for (int lane = 0; lane < bem::band_height; lane += lanes<double>) {
      const RowPack rows(band, lane);
      const Doubles own =
          load<double>(band.own + lane) == static_cast<double>(triangle) ? broadcast(1.0) : Doubles{};
      TriangleView view(panel, outline, rows.point, rows.direction, own, integrand.resolution,
                        integrand.slopes);
      if (waves) {
        Layers<Waves> layers = remainder.layers_of(view, [](const auto&... /*node*/) {});
        subtract_gauss_sum<HelmholtzKernel>(integrand, triangle, rows, wave, layers);
        store_entry(band, lane, integrand.columns[triangle], layers, integrand.slopes, *entries);
      }
      if (!waves || static_sums != nullptr)
        subtract_gauss_sum<LaplaceKernel>(integrand, triangle, rows, wave, view.layers);
      if (!waves)
        store_entry(band, lane, integrand.columns[triangle], view.layers, integrand.slopes, *entries);
      if (static_sums != nullptr)
        store(static_sums + lane, load<double>(static_sums + lane) + view.layers.dipole_slope * over_four_pi);
    }
    ++entries;
  }
}

}  // namespace farfield::FARFIELD_BACKEND
