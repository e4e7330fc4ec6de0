// `farfield::Plan` and its kernels, for Python's arrays.
#pragma once

#include <nanobind/nanobind.h>

#include "farfield/plan.hpp"

namespace farfield::python {

nanobind::dict dict_of(const std::vector<Phase>& phases);
nanobind::dict dict_of(const Stats& stats);

void bind_plan(nanobind::module_& module);

}  // namespace farfield::python
