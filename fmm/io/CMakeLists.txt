target_sources(farfield PRIVATE
  cells.cpp
  column_names.cpp
  input_file.cpp
  npy.cpp
  npy_header.cpp
  number.cpp
  output_file.cpp
  parallel.cpp
  particles.cpp
  pqr.cpp
  results.cpp
  rows.cpp
  table.cpp
  table_layout.cpp
  table_preamble.cpp
  text.cpp
  tipsy.cpp
  write_particles.cpp)
get_target_property(together farfield SOURCES)
list(FILTER together INCLUDE REGEX "/io/[a-z_]+[.]cpp$")
list(FILTER together EXCLUDE REGEX "pqr[.]cpp$")  # Its private names are another file's too.
farfield_compile_together(farfield ${together})

add_library(farfield_mesh_files OBJECT
  mesh/gmsh.cpp
  mesh/line_formats.cpp
  mesh/mesh_parts.cpp
  mesh/ply.cpp
  mesh/polygons.cpp
  mesh/read_mesh.cpp
  mesh/scanner.cpp
  mesh/stl.cpp
  mesh/vtk.cpp
  mesh/vtu.cpp)
get_target_property(together farfield_mesh_files SOURCES)
farfield_compile_together(farfield_mesh_files ${together})
target_link_libraries(farfield_mesh_files PRIVATE farfield_internals)
target_link_libraries(farfield PRIVATE farfield_mesh_files)
