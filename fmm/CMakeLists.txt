add_library(farfield_operators OBJECT
  kernel_spec.cpp
  operators/box_basis.cpp
  operators/box_harmonics.cpp
  operators/box_samples.cpp
  operators/checked_basis.cpp
  operators/cross_approximation.cpp
  operators/far_operators.cpp
  operators/offsets.cpp
  operators/operator_cache.cpp
  operators/operators.cpp
  operators/softened_operators.cpp
  operators/table_builder.cpp
  operators/tiled_table.cpp
  operators/wave_tables.cpp)
get_target_property(operator_sources farfield_operators SOURCES)
farfield_compile_together(farfield_operators ${operator_sources})
set(operator_parts farfield_operators)
foreach(backend cpu_baseline cpu_avx2)
  if(backend IN_LIST farfield_backends)
    add_library(farfield_dense_${backend} OBJECT operators/dense.cpp)
    target_compile_definitions(farfield_dense_${backend} PRIVATE FARFIELD_BACKEND=${backend} Eigen=Eigen_${backend})
    target_compile_options(farfield_dense_${backend} PRIVATE ${farfield_flags_${backend}})
    target_link_libraries(farfield_operators INTERFACE $<TARGET_OBJECTS:farfield_dense_${backend}>)
    add_dependencies(farfield_operators farfield_dense_${backend})
    list(APPEND operator_parts farfield_dense_${backend})
  endif()
endforeach()
foreach(part IN LISTS operator_parts)
  target_link_libraries(${part} PUBLIC farfield_internals PRIVATE Eigen3::Eigen fmt::fmt-header-only)
  # Eigen's own threads would make the operators' last bits depend on the thread count.
  target_compile_definitions(${part} PRIVATE EIGEN_DONT_PARALLELIZE)
  if(FARFIELD_SANITIZE)
    # Instrumented, Eigen takes minutes to compile and to run.
    target_compile_options(${part} PRIVATE -fno-sanitize=all -O3 -g0 -DNDEBUG)
  endif()
endforeach()

set(front arguments.cpp c_interface.cpp device_array.cpp forks.cpp gpus.cpp placement.cpp plan.cpp)
set(choices ladder.cpp recipe.cpp refusals.cpp softening.cpp)
set(nbody nbody/bodies.cpp nbody/checkpoint.cpp nbody/models.cpp nbody/simulation.cpp)
add_library(farfield SHARED ${front} ${nbody} ${choices})
farfield_compile_together(farfield ${front} ${nbody})
farfield_compile_together(farfield ${choices})
add_library(farfield::farfield ALIAS farfield)
add_subdirectory(bem)
add_subdirectory(io)
add_subdirectory(mesh)
target_include_directories(farfield PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# A C or Fortran project has no C++ compiler of which to ask this.
target_compile_features(farfield INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_compile_definitions(farfield PRIVATE FARFIELD_VERSION="${PROJECT_VERSION}")
target_link_libraries(farfield PRIVATE farfield_internals farfield_operators fmt::fmt-header-only ${CMAKE_DL_LIBS})
target_link_options(farfield PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_property(TARGET farfield APPEND PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
farfield_compile_for_backends(farfield
  "engine/engine.cpp;engine/pair_loops.cpp;bem/back_end.cpp" "cuda.cu;engine/pair_loops.cu")
