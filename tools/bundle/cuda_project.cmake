# Compiles farfield's CUDA files for this machine's card, and links them with the packed objects of the rest.
cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "Such as 90")
project(farfield LANGUAGES CXX CUDA)
include(settings.cmake)

# CMake before 3.25.2 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

# Of a template that several objects hold, the linker keeps the first, so the objects keep their order.
add_library(farfield SHARED ${cuda_sources} ${host_objects})
set_target_properties(farfield PROPERTIES SOVERSION ${soversion} LINKER_LANGUAGE CXX)
target_include_directories(farfield PRIVATE . fmm/include)
target_compile_options(farfield PRIVATE ${cuda_flags})
target_link_options(farfield PRIVATE -fopenmp LINKER:--no-undefined
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_libraries(farfield PRIVATE ${CMAKE_DL_LIBS})
