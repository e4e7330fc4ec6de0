#include "fmm/bem/forms/form.hpp"

#include "fmm/arguments.hpp"

namespace farfield::bem {
namespace {

Form with_points(Form form, const std::vector<Row>& rows) {
  std::vector<Panel> panels;
  panels.reserve(rows.size());
  for (const Row& row : rows)
    panels.push_back({{row.point, row.point, row.point}, row.point, row.direction, 1, 0});
  form.points = std::make_shared<const std::vector<Panel>>(std::move(panels));
  form.integrals.at_points = true;
  if (form.integrals.magnetic) form.magnetic.assign(rows.size(), 1);
  return form;
}

}  // namespace

double modulus_of(const Kernel& kernel) {
  if (const auto* fluid = std::get_if<Stokes>(&kernel)) return fluid->viscosity;
  const auto* solid = std::get_if<Kelvin>(&kernel);
  return solid != nullptr ? solid->shear_modulus : 1;
}

double softness_of(const Kernel& kernel) {
  const auto* solid = std::get_if<Kelvin>(&kernel);
  return solid != nullptr ? 1 - 2 * solid->poisson_ratio : 0;
}

Form::Form(std::shared_ptr<const Surface> its_surface, const Kernel& kernel)
    : surface(std::move(its_surface)) {
  const bool maxwell = std::holds_alternative<Maxwell>(kernel);
  const Complex k = wavenumber_of(kernel) * surface->unit;
  if (maxwell && std::abs(k) < 1e-50)
    refuse("k times the mesh's size is under 1e-50, and Maxwell's kernel overflows");
  integrals.family = maxwell ? Family::maxwell : is_elastic(kernel) ? Family::elastic : Family::scalar;
  // Below this the wavenumber changes no digit.
  if (std::abs(k) > 1e-100)
    std::tie(integrals.wavenumber[0], integrals.wavenumber[1]) = std::pair(k.real(), k.imag());
  integrals.softness = softness_of(kernel);
  integrals.electric[0] = maxwell ? 1 : 0;
}

Form Form::layer(bool slope, bool dipole) const {
  Form form = *this;
  if (integrals.family != Family::maxwell) {
    form.integrals.slope = slope;
    form.integrals.dipole = dipole;
  } else if (slope || dipole) {
    form.integrals.electric[0] = 0;
    form.integrals.magnetic = true;
    form.magnetic.assign(elements().size(), 1);
  }
  return form;
}

Form Form::between(Space its_test, Space its_trial) const {
  Form form = *this;
  form.integrals.test = its_test.basis;
  form.integrals.trial = its_trial.basis;
  form.test = std::move(its_test);
  form.trial = std::move(its_trial);
  return form;
}

Form Form::at_points(std::span<const Point> its_points, bool along_each_axis) const {
  return with_points(
      *this, surface->point_rows(its_points, along_each_axis ? Quantity::gradient : Quantity::potential));
}

Form Form::at_centroids() const { return with_points(*this, surface->centroid_rows(1, 0)); }

PairJob Form::pair_job(double tolerance, const int* subtracted) const {
  // Each derivative of the kernel multiplies the terms that a rule gets wrong. A triangle averages some out.
  return {integrals,
          elements().data(),
          surface->panels.data(),
          magnetic.empty() ? nullptr : magnetic.data(),
          triangle_rules().data(),
          &line_rules(),
          (integrals.at_points ? std::min(tolerance, 1e-3) : tolerance) /
              std::pow(integrals.at_points ? 12 : 3, integrals.power() - 1),
          surface->resolution,
          subtracted};
}

}  // namespace farfield::bem
