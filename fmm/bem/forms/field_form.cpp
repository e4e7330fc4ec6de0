#include "fmm/bem/forms/field_form.hpp"

#include "fmm/arguments.hpp"

namespace farfield::bem {

int width_of(const Kernel& kernel, Quantity quantity) {
  const bool maxwell = std::holds_alternative<Maxwell>(kernel);
  if (quantity == Quantity::stress && !is_elastic(kernel))
    refuse("only the kernels Stokes and Kelvin have a stress");
  if (quantity == Quantity::magnetic && !maxwell) refuse("only the kernel Maxwell has a magnetic field");
  if (quantity == Quantity::gradient && maxwell)
    refuse(
        "boundary elements give no gradient for the kernel Maxwell; its curl is the double layer, or a "
        "solution's magnetic field");
  return components_of(kernel) * (quantity == Quantity::gradient || quantity == Quantity::stress ? 3 : 1);
}

double unit_of(const Surface& surface, const Kernel& kernel, Quantity quantity) {
  return quantity == Quantity::gradient ? 1 / surface.unit
         : quantity == Quantity::stress ? modulus_of(kernel) / surface.unit
                                        : 1;
}

Form field_form(const Form& layer, std::span<const Point> points, Quantity quantity) {
  const bool slopes = quantity == Quantity::gradient || quantity == Quantity::stress;
  Form form = layer.at_points(points, slopes).layer(quantity != Quantity::potential, layer.integrals.dipole);
  form.integrals.traction = quantity == Quantity::stress;
  const int components = layer.trial.components;
  Space rows = constant_space(static_cast<int>(form.elements().size()), components);
  // A component comes before the derivative's axis.
  for (Share& share : rows.shares)
    share.function =
        slopes ? (share.element / 3 * components + share.local) * 3 + share.element % 3 : share.function;
  return form.between(std::move(rows), layer.trial);
}

}  // namespace farfield::bem
