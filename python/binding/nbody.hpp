// `farfield::nbody`, and particles to and from files.
#pragma once

#include <nanobind/nanobind.h>

namespace farfield::python {

void bind_nbody(nanobind::module_& module);

}  // namespace farfield::python
