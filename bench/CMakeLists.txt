add_library(farfield_bench STATIC
  caller.cpp case.cpp child_process.cpp laplace_sum.cpp machine.cpp reference.cpp sample.cpp timing.cpp)
farfield_compile_together(farfield_bench caller.cpp case.cpp child_process.cpp sample.cpp timing.cpp)
target_include_directories(farfield_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(farfield_bench PUBLIC farfield::farfield OpenMP::OpenMP_CXX)

# The peak needs fused operations in registers in any build type, and a compensated sum needs them unfused.
set_source_files_properties(machine.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
set_source_files_properties(laplace_sum.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-math-errno")
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS "-fcx-limited-range;-fno-math-errno")
