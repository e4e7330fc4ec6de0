// `farfield::bem`: its operators, and its solvers.
#pragma once

#include <nanobind/nanobind.h>

#include "farfield/bem_operators.hpp"

namespace farfield::python {

nanobind::dict dict_of(const bem::Stats& stats);

inline bem::Quantity quantity_of(bool gradient) {
  return gradient ? bem::Quantity::gradient : bem::Quantity::potential;
}

/// Also adds the options, which the solvers share.
void bind_bem_operators(nanobind::module_& module);
void bind_bem_solvers(nanobind::module_& module);

}  // namespace farfield::python
