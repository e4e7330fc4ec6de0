add_library(doctest_main STATIC support/main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)

set(bem_cases bem/capacitance.cpp bem/galerkin.cpp bem/operators.cpp bem/potentials.cpp bem/refusals.cpp bem/solve.cpp)
add_executable(farfield_tests
  bem/brute_force.cpp
  ${bem_cases}
  bundle/small_jobs.cpp
  fmm/accuracy.cpp
  fmm/c_interface.cpp
  fmm/degenerate_points.cpp
  fmm/derivatives.cpp
  fmm/device_array.cpp
  fmm/extreme_scales.cpp
  fmm/gpu.cpp
  fmm/gpu_steps.cpp
  fmm/gravity.cpp
  fmm/operators.cpp
  fmm/plan.cpp
  fmm/refusals.cpp
  fmm/screening.cpp
  fmm/sets.cpp
  fmm/studies.cpp
  fmm/treecode.cpp
  fmm/vector_kernels.cpp
  fmm/waves.cpp
  kernels/elementary.cpp
  kernels/solid_harmonics.cpp
  kernels/wave_harmonics.cpp
  nbody/simulation.cpp
  support/oracle.cpp
  support/vector_oracle.cpp
  tree/properties.cpp)
target_link_libraries(farfield_tests PRIVATE farfield farfield_operators doctest_main)
get_target_property(together farfield_tests SOURCES)
list(FILTER together INCLUDE REGEX "^(fmm|bundle|nbody)/")
list(FILTER together EXCLUDE REGEX "/gpu")  # Their constants would be shadowed in the others.
farfield_compile_together(farfield_tests ${together})
farfield_compile_together(farfield_tests fmm/gpu.cpp fmm/gpu_steps.cpp)
farfield_compile_together(farfield_tests kernels/elementary.cpp kernels/wave_harmonics.cpp tree/properties.cpp)
farfield_compile_together(farfield_tests ${bem_cases})
farfield_compile_for_backends(farfield_tests tree/snapshot.cpp tree/snapshot.cu)
# The oracles are plain arithmetic, and most of the tests' time if they are not optimised.
set_source_files_properties(bem/brute_force.cpp support/oracle.cpp support/vector_oracle.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all;-fcx-limited-range")

if(farfield_cuda STREQUAL "EMULATED")
  add_test(NAME farfield_tests COMMAND farfield_tests --duration)
  # The files left out give other inputs to the kernels that the rest launch.
  add_test(NAME farfield_tests_in_reverse_thread_order COMMAND farfield_tests --duration
    "--source-file-exclude=*/accuracy.cpp,*/extreme_scales.cpp,*/plan.cpp,*/gravity.cpp,*/bem/galerkin.cpp,*/bem/operators.cpp,*/bem/potentials.cpp,*/bem/solve.cpp")
  set_tests_properties(farfield_tests_in_reverse_thread_order PROPERTIES
    ENVIRONMENT "FARFIELD_THREAD_ORDER=reverse;FARFIELD_TEST_DEVICE=cuda")
  add_test(NAME farfield_tests_on_an_old_card COMMAND farfield_tests "--test-case=a card that is too old*")
  set_tests_properties(farfield_tests_on_an_old_card PROPERTIES ENVIRONMENT FARFIELD_OLD_CARD=1
    PASS_REGULAR_EXPRESSION " 1 passed \\| 0 failed")
else()
  add_test(NAME farfield_tests COMMAND farfield_tests --duration)

  # The kernel that the docs add, on the baseline's engine as it is already compiled.
  add_executable(new_kernel_tests kernels/new_kernel.cpp
    "$<FILTER:$<TARGET_OBJECTS:farfield>,INCLUDE,/unity_ladder_>"
    "$<FILTER:$<TARGET_OBJECTS:farfield_cpu_baseline>,EXCLUDE,pair_loops>")
  target_compile_options(new_kernel_tests PRIVATE -Wno-psabi)
  target_link_libraries(new_kernel_tests PRIVATE farfield_operators doctest_main fmt::fmt-header-only)
  add_dependencies(new_kernel_tests farfield)
  add_test(NAME new_kernel_tests COMMAND new_kernel_tests)
endif()

add_subdirectory(io)
