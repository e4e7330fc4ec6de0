// `farfield::Mesh`, its shapes and its files. Another binding takes a mesh as `const Mesh&`.
#pragma once

#include <nanobind/nanobind.h>

namespace farfield::python {

void bind_mesh(nanobind::module_& module);

}  // namespace farfield::python
