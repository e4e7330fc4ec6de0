// `farfield::Plan` and its kernels, for Python's arrays.
#pragma once

#include <nanobind/nanobind.h>

namespace farfield::python {

void bind_plan(nanobind::module_& module);

}  // namespace farfield::python
