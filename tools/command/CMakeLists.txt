# The front ends handle little but text, and optimising them would triple their compile time. They are a target
# of their own, since CMake compiles no file with options of its own together with others.
set(front_ends
  accuracy_row.cpp
  bem.cpp
  bem_conditions.cpp
  bem_job.cpp
  bem_kernels.cpp
  bem_outline.cpp
  bem_outputs.cpp
  bem_points.cpp
  bem_record.cpp
  bem_results.cpp
  bem_scene.cpp
  bench.cpp
  case_job.cpp
  command_line.cpp
  common.cpp
  complex_text.cpp
  flags.cpp
  info.cpp
  job.cpp
  kernel_choice.cpp
  main.cpp
  mesh.cpp
  nbody.cpp
  nbody_folder.cpp
  nbody_job.cpp
  nbody_start.cpp
  progress.cpp
  report.cpp
  result_file.cpp
  row.cpp
  signals.cpp
  spelling.cpp
  study.cpp
  sum_job.cpp
  sum_report.cpp
  survey.cpp
  sweep.cpp
  table.cpp)
add_library(farfield_front_ends OBJECT ${front_ends})
target_compile_options(farfield_front_ends PRIVATE -O0)
target_link_libraries(farfield_front_ends PUBLIC farfield farfield_bench nlohmann_json::nlohmann_json)
list(REMOVE_ITEM front_ends sweep.cpp)  # Its private names are another file's too.
farfield_compile_together(farfield_front_ends ${front_ends})

set(loops case_arrays.cpp field_table.cpp json_object.cpp sum.cpp)
add_executable(farfield_command ${loops})
set_target_properties(farfield_command PROPERTIES OUTPUT_NAME farfield)
target_link_libraries(farfield_command PRIVATE farfield_front_ends)
farfield_compile_together(farfield_command ${loops})
