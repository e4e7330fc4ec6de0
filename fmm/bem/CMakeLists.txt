set(layers
  capacitance.cpp
  clusters.cpp
  collocation.cpp
  conditions.cpp
  equations.cpp
  gmres.cpp
  layer_matrix.cpp
  layers.cpp
  machine.cpp
  pass.cpp
  preconditioner.cpp
  quadrature.cpp
  regions.cpp
  rules.cpp
  sparse_rows.cpp
  surface.cpp
  system.cpp
  winding.cpp)
set(forms
  forms/form.cpp
  forms/dense.cpp
  forms/far_field.cpp
  forms/field_form.cpp
  forms/form_matrix.cpp
  forms/gauss_rules.cpp
  forms/near_entries.cpp
  forms/space.cpp
  operator.cpp
  operators.cpp)
set(solves
  solve.cpp
  background.cpp
  galerkin/block_inverse.cpp
  galerkin/currents.cpp
  galerkin/elastic_equations.cpp
  galerkin/free_modes.cpp
  galerkin/inner_pressure.cpp
  galerkin/levels.cpp
  galerkin/scalar_equations.cpp
  galerkin/traces.cpp
  galerkin/weak_system.cpp
  problem.cpp
  solution.cpp
  surface_field.cpp)
add_library(farfield_bem OBJECT ${layers} ${forms} ${solves})
foreach(group layers forms solves)
  farfield_compile_together(farfield_bem ${${group}})
endforeach()
target_link_libraries(farfield_bem PRIVATE farfield_internals fmt::fmt-header-only)
target_link_libraries(farfield PRIVATE farfield_bem)
