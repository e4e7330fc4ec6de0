// Far away, a source at `y` is the plane wave `exp(-i k d . y) / (4 pi)`, for the direction `d`.
#include <numbers>

#include "fmm/arguments.hpp"
#include "fmm/bem/forms/gauss_rules.hpp"

namespace farfield::bem {
namespace {

using Vector = std::array<Complex, 3>;

/// Each point has a charge, and then a dipole or a current.
struct Radiators {
  std::vector<Point> points;
  std::vector<Complex> strengths;
};

Radiators radiators_of(const Form& form, std::span<const Complex> coefficients, double tolerance) {
  const std::vector<int> rules =
      rules_for_waves(form, tolerance, form.trial.basis == Basis::constant ? 0 : 1);
  const ShareRuns shares = form.trial.by_element();
  Radiators found;
  for (int triangle = 0; triangle < shares.size(); ++triangle) {
    const Panel& panel = form.surface->panels[triangle];
    for (const TriangleRule::Node& node : triangle_rules()[rules[triangle]].nodes) {
      Complex own[4] = {};
      for (const Share& share : shares[triangle]) {
        const Complex amount =
            coefficients[share.function] * (share.factor * node.weight * panel.area / (4 * std::numbers::pi));
        const Point value = form.trial.local_value(panel, node, share.local);
        const Point vector = form.trial.basis == Basis::rwg ? value : value[0] * panel.normal;
        own[0] += amount * value[0];
        for (int axis = 0; axis < 3; ++axis) own[1 + axis] += amount * vector[axis];
      }
      found.points.push_back(TriangleRule::point(panel, node));
      found.strengths.insert(found.strengths.end(), own, own + 4);
    }
  }
  return found;
}

/// From the sums of the charges and of the vectors.
void finish_far_field(const Form& form, const Point& d, Complex charge, const Vector& vector,
                      Complex* field) {
  const Complex ik(-form.integrals.wavenumber[1], form.integrals.wavenumber[0]);
  const Complex along = vector[0] * d[0] + vector[1] * d[1] + vector[2] * d[2];
  if (form.integrals.family == Family::scalar) {
    *field = form.integrals.dipole ? -ik * along : charge;
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    field[axis] = form.integrals.magnetic ? ik * (d[next] * vector[last] - d[last] * vector[next])
                                          : vector[axis] - along * d[axis];
  }
}

}  // namespace

std::vector<Complex> far_field_of(const Machine& machine, const Form& form,
                                  std::span<const Complex> coefficients, std::span<const Point> directions) {
  const Surface& surface = *form.surface;
  if (form.integrals.family == Family::elastic) refuse("the kernels Stokes and Kelvin have no far field");
  check_points("directions", directions);
  if (!(surface.wavenumber.imag() * (length(surface.tree.whole().centre) + 4) < 600))
    throw std::range_error("the far field overflows, since the kernel decays so much across the body");
  Layers rays{form.surface, {}, {}};
  for (const Point& direction : directions) {
    if (meshing::magnitude(direction) == 0) refuse("directions[{}] is 0", rays.rows.size());
    rays.rows.push_back({{}, direction_of(direction)});
  }
  // A small body's field is what is left where the plane wave's first terms cancel.
  const double left = std::clamp(std::abs(surface.wavenumber), 1e-4, 1.0);
  const Radiators radiators = radiators_of(form, coefficients, machine.options.tolerance / 8 * left * left);
  const std::size_t width = form.trial.components;
  const std::vector<int> rows = first_indices(directions.size());
  std::vector<Complex> field(width * directions.size());
  machine.for_each(bands_for(rows.size()), 1, [&](int band) {
    const std::span<const int> some = band_in(rows, band);
    BandValues sums[4];
    machine.form_loops.radiate(surface.wavenumber, radiators.points, radiators.strengths.data(),
                               rays.band_of(some), sums);
    for (std::size_t lane = 0; lane < some.size(); ++lane) {
      const Point& direction = rays.rows[some[lane]].direction;
      const Complex shift =
          std::exp(Complex(0, -1) * (surface.wavenumber / surface.unit) * dot(direction, surface.origin));
      const auto sum = [&](int set) {
        return Complex(sums[set].parts[0][lane], sums[set].parts[1][lane]) * shift;
      };
      finish_far_field(form, direction, sum(0), {sum(1), sum(2), sum(3)}, &field[width * some[lane]]);
    }
  });
  if (!std::ranges::all_of(field, [](Complex value) { return std::isfinite(std::abs(value)); }))
    throw std::range_error(
        "the far field overflows, since the kernel decays so much between the origin and the body");
  return field;
}

}  // namespace farfield::bem
