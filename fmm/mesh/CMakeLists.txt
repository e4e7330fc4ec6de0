add_library(farfield_mesh OBJECT
  cleaning.cpp
  dome.cpp
  edges.cpp
  measures.cpp
  mesh.cpp
  nesting.cpp
  pieces.cpp
  scenes.cpp
  seams.cpp
  shapes.cpp)
get_target_property(together farfield_mesh SOURCES)
farfield_compile_together(farfield_mesh ${together})
target_link_libraries(farfield_mesh PRIVATE farfield_internals)
target_link_libraries(farfield PRIVATE farfield_mesh)
