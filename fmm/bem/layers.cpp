#include "fmm/bem/layers.hpp"

#include "fmm/bem/rules.hpp"

namespace farfield::bem {
namespace {

template <class Item>
double normalise_weights(std::vector<Item>& items, Complex Item::* first, Complex Item::* second) {
  double largest = 0;
  for (const Item& item : items) {
    for (const Complex weight : {item.*first, item.*second})
      largest = std::max({largest, std::fabs(weight.real()), std::fabs(weight.imag())});
  }
  if (largest == 0) return 0;
  if (std::isinf(largest)) throw std::range_error("the values or fluxes overflow on the surface");
  const double unit = std::ldexp(1.0, std::max(std::ilogb(largest), -1000));
  for (Item& item : items) {
    item.*first *= 1 / unit;
    item.*second *= 1 / unit;
  }
  return unit;
}

}  // namespace

Layers::Kinds Layers::kinds() const {
  Kinds found{.complex = surface->wavenumber.real() != 0};
  const auto note = [&](Complex weight, bool& any) {
    any = any || weight != 0.0;
    found.complex = found.complex || weight.imag() != 0;
  };
  for (const Row& row : rows) {
    note(row.value, found.values);
    note(row.slope, found.slopes);
  }
  for (const Column& column : columns) {
    note(column.charge, found.charges);
    note(column.dipole, found.dipoles);
  }
  found.complex =
      found.complex || std::ranges::any_of(diagonal, [](Complex entry) { return entry.imag() != 0; });
  return found;
}

double Layers::normalise() {
  return normalise_weights(rows, &Row::value, &Row::slope) *
         normalise_weights(columns, &Column::charge, &Column::dipole);
}

Band Layers::band_of(std::span<const int> some_rows) const {
  Band band;
  for (std::size_t lane = 0; lane < band_height; ++lane) {
    const Row& row = rows[some_rows[std::min(lane, some_rows.size() - 1)]];
    for (int axis = 0; axis < 3; ++axis) {
      band.point[axis][lane] = row.point[axis];
      band.direction[axis][lane] = row.direction[axis];
    }
    band.value[0][lane] = row.value.real();
    band.value[1][lane] = row.value.imag();
    band.slope[0][lane] = row.slope.real();
    band.slope[1][lane] = row.slope.imag();
    band.own[lane] = row.own;
  }
  return band;
}

Integrand Layers::integrand(double tolerance, bool slopes) const {
  return {surface->panels.data(), columns.data(), &line_rules(), surface->wavenumber, tolerance,
          surface->resolution,    slopes};
}

}  // namespace farfield::bem
