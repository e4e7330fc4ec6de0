find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  binding/arrays.cpp binding/interpreter.cpp binding/mesh.cpp binding/module.cpp binding/plan.cpp)
target_link_libraries(_core PRIVATE farfield::farfield)
target_compile_options(nanobind-static PRIVATE -w -fno-sanitize=all)

if(SKBUILD)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS _core LIBRARY DESTINATION .)
  install(FILES farfield_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
else()
  # With this folder on PYTHONPATH the package runs from the build tree.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/farfield)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/farfield farfield/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/farfield/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
