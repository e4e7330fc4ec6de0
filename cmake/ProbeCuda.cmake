# Decides FARFIELD_CUDA=AUTO. An nvcc that cannot build the engine costs the GPU code, never the build.

include(CheckLanguage)

# Sets `complaint` to what stops `nvcc`, or to nothing. CMake's own check passes an nvcc without C++20, and
# one that cannot parse the host compiler's C++20 headers.
function(farfield_try_nvcc nvcc complaint)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/probe.cu)
  file(WRITE ${probe} "#include <chrono>\n#include <functional>\n#include <ranges>\n"
    "static_assert(std::ranges::range<int[1]>);\n")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    list(APPEND flags -ccbin $ENV{CUDAHOSTCXX})
  endif()
  execute_process(COMMAND ${nvcc} -std=c++20 --extended-lambda ${flags} -c ${probe} -o ${probe}.o
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(${complaint} "" PARENT_SCOPE)
  if(NOT status EQUAL 0)
    string(SUBSTRING "${output}" 0 600 output)
    set(${complaint} "${output}(status: ${status})" PARENT_SCOPE)
  endif()
endfunction()

# Sets `usable` to ON or OFF. Only success is remembered, so the next configuration sees a repair.
function(farfield_probe_cuda usable)
  set(${usable} ON PARENT_SCOPE)
  if(farfield_nvcc_works)
    return()
  endif()
  set(${usable} OFF PARENT_SCOPE)

  if(CMAKE_CUDA_COMPILER)
    set(farfield_nvcc ${CMAKE_CUDA_COMPILER})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    separate_arguments(farfield_nvcc UNIX_COMMAND "$ENV{CUDACXX}")
  else()
    find_program(farfield_nvcc nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
  endif()
  if(NOT farfield_nvcc)
    message(STATUS "farfield: nvcc was not found, so this build is for the CPU alone")
    return()
  endif()

  # The environment is the one way to name the host compiler to check_language in every version of CMake.
  if(CMAKE_CUDA_HOST_COMPILER AND "$ENV{CUDAHOSTCXX}" STREQUAL "")
    set(ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  farfield_try_nvcc("${farfield_nvcc}" complaint)
  if(complaint STREQUAL "")
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
      set(farfield_nvcc_works ON CACHE INTERNAL "")
      set(${usable} ON PARENT_SCOPE)
      return()
    endif()
    unset(CMAKE_CUDA_COMPILER CACHE)
    set(complaint "CMake ${CMAKE_VERSION} cannot link a program with it; FARFIELD_CUDA=ON shows why.")
  endif()
  message(WARNING "farfield: this build is for the CPU alone, because ${farfield_nvcc} does not work here. "
    "The GPU code needs nvcc 12 or later, and a host compiler that it supports, which the environment variable "
    "CUDAHOSTCXX can name. FARFIELD_CUDA=OFF silences this warning.\n${complaint}")
endfunction()
