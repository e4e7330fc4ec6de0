// `farfield::bem`: its operators, and its solvers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "farfield/bem_operators.hpp"

namespace farfield::python {

nanobind::dict dict_of(const bem::Stats& stats);

using Complexes =
    nanobind::ndarray<const bem::Complex, nanobind::ndim<1>, nanobind::c_contig, nanobind::device::cpu>;

/// Also adds the options, which the solvers share.
void bind_bem_operators(nanobind::module_& module);
void bind_bem_solvers(nanobind::module_& module);

}  // namespace farfield::python
