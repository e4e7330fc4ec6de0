find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(time_sum time_sum.cpp)
target_include_directories(time_sum PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(time_sum PRIVATE farfield::farfield CLI11::CLI11 nlohmann_json::nlohmann_json)
