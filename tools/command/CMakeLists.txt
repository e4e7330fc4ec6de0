add_executable(farfield_command
  accuracy_row.cpp
  bench.cpp
  case_arrays.cpp
  case_job.cpp
  command_line.cpp
  common.cpp
  complex_text.cpp
  flags.cpp
  info.cpp
  job.cpp
  json_object.cpp
  kernel_choice.cpp
  main.cpp
  mesh.cpp
  progress.cpp
  report.cpp
  result_file.cpp
  row.cpp
  signals.cpp
  spelling.cpp
  study.cpp
  sum.cpp
  sum_job.cpp
  sum_report.cpp
  survey.cpp
  sweep.cpp
  table.cpp)
set_target_properties(farfield_command PROPERTIES OUTPUT_NAME farfield)
target_link_libraries(farfield_command PRIVATE farfield farfield_bench nlohmann_json::nlohmann_json)

# The front ends handle a few kilobytes of text, and optimising them would triple their compile time.
get_target_property(front_ends farfield_command SOURCES)
list(REMOVE_ITEM front_ends case_arrays.cpp json_object.cpp sum.cpp)
set_source_files_properties(${front_ends} PROPERTIES COMPILE_OPTIONS -O0)

get_target_property(together farfield_command SOURCES)
list(REMOVE_ITEM together sweep.cpp)  # Its private names are another file's too.
farfield_compile_together(farfield_command ${together})
