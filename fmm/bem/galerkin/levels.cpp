#include "fmm/bem/galerkin/levels.hpp"

namespace farfield::bem {
namespace {

Complex inner_product_of(const std::vector<Complex>& first, const std::vector<Complex>& second) {
  Complex sum = 0;
  for (std::size_t index = 0; index < first.size(); ++index) sum += std::conj(first[index]) * second[index];
  return sum;
}

void add_multiple(std::vector<Complex>& sum, Complex factor, const std::vector<Complex>& other) {
  for (std::size_t index = 0; index < sum.size(); ++index) sum[index] += factor * other[index];
}

/// Makes the columns orthonormal, and does the same sums on their twins. Those with nothing left become 0.
void orthonormalise_with(std::vector<std::vector<Complex>>& columns,
                         std::vector<std::vector<Complex>>& twins) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const double least = 1e-10 * std::sqrt(inner_product_of(twins[index], twins[index]).real());
    for (std::size_t step = 0; step < 2 * index; ++step) {
      const Complex share = inner_product_of(columns[step % index], columns[index]);
      add_multiple(columns[index], -share, columns[step % index]);
      add_multiple(twins[index], -share, twins[step % index]);
    }
    const double size = std::sqrt(inner_product_of(columns[index], columns[index]).real());
    for (std::vector<Complex>* vector : {&columns[index], &twins[index]}) {
      for (Complex& number : *vector) number = size > least ? number / size : 0;
    }
  }
}

/// From three shifts, three turns about `origin`, and a tension.
EvenField field_of(const Traces& traces, const Point& origin, const std::vector<Complex>& amounts) {
  const double softness = softness_of(traces.problem.kernel);
  const double unit = traces.surface.unit;
  EvenField field;
  for (int row = 0; row < 3; ++row) {
    field.stress[4 * row] = amounts[6] * modulus_of(traces.problem.kernel) / unit;
    field.gradient[4 * row] = amounts[6] * softness / (3 - softness) / unit;
    field.gradient[3 * row + (row + 1) % 3] = -amounts[3 + (row + 2) % 3] / unit;
    field.gradient[3 * row + (row + 2) % 3] = amounts[3 + (row + 1) % 3] / unit;
    field.value[row] = amounts[row];
  }
  field.origin = traces.surface.global(origin);
  return field;
}

}  // namespace

Levels::Levels(const Traces& traces, WeakSystem& system)
    : fields(traces.problem.regions.size()), taken_(system.size) {
  std::map<int, std::vector<int>> regions;
  for (int triangle = 0; triangle < traces.surface.size(); ++triangle)
    regions[traces.problem.region_of(triangle)].push_back(triangle);
  const Sparse expand = system.expand.matrix(system.size, system.size);
  std::vector<int> slot_of(system.size, -1);
  for (const auto& [region, triangles] : regions) {
    Part& part = parts_.emplace_back(part_of(traces, triangles, slot_of));
    // Each twin ends in how much it has of each of the plain levels.
    std::vector<Vector> twins = part.levels;
    for (std::size_t entry = 0; entry < twins.size() * twins.size(); ++entry)
      twins[entry / twins.size()].emplace_back(entry % (twins.size() + 1) == 0 ? 1 : 0);
    orthonormalise_with(part.levels, twins);
    if (traces.components == 3 && region != traces.problem.unbounded())
      fields[region] = field_of(traces, traces.surface.panels[triangles[0]].centroid,
                                take_out(part, std::move(twins), expand, slot_of, system.known));
    for (const int place : part.places) slot_of[place] = -1;
  }
}

Levels::Part Levels::part_of(const Traces& traces, const std::vector<int>& triangles,
                             std::vector<int>& slot_of) {
  const bool solid = traces.components == 3;
  const double softness = softness_of(traces.problem.kernel);
  const Point origin = traces.surface.panels[triangles[0]].centroid;
  Part part{{}, std::vector<Vector>(solid ? 7 : 1)};
  const auto add = [&](int place, const std::array<double, 7>& numbers) {
    if (slot_of[place] >= 0) return;
    slot_of[place] = static_cast<int>(part.places.size());
    part.places.push_back(place);
    for (std::size_t level = 0; level < part.levels.size(); ++level)
      part.levels[level].emplace_back(numbers[level]);
  };
  for (const int triangle : triangles) {
    const Panel& panel = traces.surface.panels[triangle];
    for (int axis = 0; axis < traces.components; ++axis) {
      // The last is a tension of 1, which a sheet's two faces cancel.
      add(traces.flux_at(triangle, axis),
          {0, 0, 0, 0, 0, 0,
           traces.problem.is_closed_at(triangle) ? panel.normal[axis] * traces.surface.single_norm : 0});
      Point along{};
      along[axis] = 1;
      for (int corner = 0; corner < 3; ++corner) {
        const Point arm = panel.corners[corner] - origin;
        const Point turn = cross(arm, along);
        add(traces.value_at(triangle, corner, axis),
            {along[0], along[1], along[2], turn[0], turn[1], turn[2], arm[axis] * softness / (3 - softness)});
      }
    }
  }
  return part;
}

// The unknowns take up their own share of a level. The rest is fitted to what is known, by least squares.
std::vector<Complex> Levels::take_out(const Part& part, std::vector<Vector> levels, const Sparse& expand,
                                      const std::vector<int>& slot_of, Vector& known) {
  std::vector<Vector> fixed = part.levels;
  Vector own;
  for (const int place : part.places) {
    visit_row(expand, place, [&](int unknown, Complex factor) {
      for (std::size_t level = 0; level < levels.size() && slot_of[unknown] >= 0; ++level)
        fixed[level][own.size()] -= factor * levels[level][slot_of[unknown]];
    });
    own.push_back(known[place]);
  }
  orthonormalise_with(fixed, levels);
  Vector taken(levels[0].size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const Complex amount = inner_product_of(fixed[level], own);
    add_multiple(own, -amount, fixed[level]);
    add_multiple(taken, amount, levels[level]);
  }
  // Where they do not stand out, the known coefficients keep their zeros, which cost nothing.
  double before = 0;
  double left = 0;
  for (std::size_t slot = 0; slot < own.size(); ++slot) {
    before = std::max(before, std::abs(known[part.places[slot]]));
    left = std::max(left, std::abs(own[slot]));
  }
  if (!(left < 0.3 * before)) return Vector(levels.size());
  for (std::size_t slot = 0; slot < own.size(); ++slot) {
    known[part.places[slot]] = std::abs(own[slot]) > 1e-14 * before ? own[slot] : 0;
    taken_[part.places[slot]] = taken[slot];
  }
  return {taken.end() - std::ssize(levels), taken.end()};
}

double Levels::over_rest(const std::vector<Complex>& coefficients) const {
  double largest = std::numeric_limits<double>::min();
  for (const Complex number : coefficients) largest = std::max(largest, std::abs(number));
  double whole = 0;
  double rest = 0;
  for (const Part& part : parts_) {
    Vector own;
    for (const int place : part.places) own.push_back(coefficients[place] / largest);
    whole += inner_product_of(own, own).real();
    for (const Vector& level : part.levels) add_multiple(own, -inner_product_of(level, own), level);
    rest += inner_product_of(own, own).real();
  }
  return whole > 0 ? std::sqrt(whole / rest) : 0;
}

void Levels::put_back(std::vector<Complex>& coefficients) const { add_multiple(coefficients, 1, taken_); }

}  // namespace farfield::bem
