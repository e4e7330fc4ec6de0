add_library(farfield_bem OBJECT
  capacitance.cpp
  clusters.cpp
  conditions.cpp
  gmres.cpp
  layer_matrix.cpp
  layers.cpp
  machine.cpp
  operators.cpp
  pass.cpp
  preconditioner.cpp
  problem.cpp
  quadrature.cpp
  regions.cpp
  rules.cpp
  solution.cpp
  solve.cpp
  sparse_rows.cpp
  surface.cpp
  system.cpp
  winding.cpp)
get_target_property(together farfield_bem SOURCES)
farfield_compile_together(farfield_bem ${together})
target_link_libraries(farfield_bem PRIVATE farfield_internals fmt::fmt-header-only)
target_link_libraries(farfield PRIVATE farfield_bem)
