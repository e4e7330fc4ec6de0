find_package(nlohmann_json 3.9 REQUIRED)

add_executable(farfield_command
  command_line.cpp
  common.cpp
  flags.cpp
  info.cpp
  job.cpp
  json_object.cpp
  main.cpp
  progress.cpp
  report.cpp
  signals.cpp
  spelling.cpp
  sum.cpp
  sum_job.cpp
  sum_report.cpp)
set_target_properties(farfield_command PROPERTIES OUTPUT_NAME farfield)
target_link_libraries(farfield_command PRIVATE farfield nlohmann_json::nlohmann_json)

# These run once, on a few hundred bytes, and optimising their libraries would triple their compile time.
set_source_files_properties(command_line.cpp job.cpp PROPERTIES COMPILE_OPTIONS -O0)
