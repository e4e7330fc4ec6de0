# A user's project in one language. It takes farfield from FARFIELD_SOURCE if that is set, and else finds it.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES ${LANGUAGE})

if(FARFIELD_SOURCE)
  add_subdirectory(${FARFIELD_SOURCE} farfield)
else()
  find_package(farfield ${WANTED_VERSION} REQUIRED)
endif()

set(extension_C c)
set(extension_CXX cpp)
set(extension_Fortran f90)
add_executable(first_sum ../../examples/first_sum.${extension_${LANGUAGE}})
target_link_libraries(first_sum PRIVATE farfield::farfield)
