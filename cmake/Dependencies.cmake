# The header libraries: Eigen3::Eigen, fmt::fmt-header-only and, for the command,
# nlohmann_json::nlohmann_json. None of them reaches a user of the installed library.
#
# Each comes from the system, or else from the wheel that pyproject.toml requires for the build. pip unpacks
# those into a folder on CMAKE_PREFIX_PATH, and `PATHS` is searched after the system.

function(farfield_require target name debian_package)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "farfield needs ${name}, which was not found. Install it (on Debian or Ubuntu, "
      "${debian_package}), or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endfunction()

set(cmeel_prefixes ${CMAKE_PREFIX_PATH})
list(TRANSFORM cmeel_prefixes APPEND /cmeel.prefix)

if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 3.4 QUIET CONFIG PATHS ${cmeel_prefixes})
endif()
farfield_require(Eigen3::Eigen "Eigen 3.4" libeigen3-dev)

if(NOT TARGET fmt::fmt-header-only)
  find_package(fmt 8 QUIET CONFIG PATHS ${cmeel_prefixes})
endif()
farfield_require(fmt::fmt-header-only "fmt 8 or later" libfmt-dev)

if(FARFIELD_COMMAND AND NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 QUIET CONFIG)
  if(NOT nlohmann_json_FOUND)
    # The wheel has the headers alone.
    find_path(json_headers nlohmann/json.hpp PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES nlohmann_json/include
      NO_DEFAULT_PATH NO_CACHE)
    if(json_headers)
      add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
      target_include_directories(nlohmann_json::nlohmann_json INTERFACE ${json_headers})
    endif()
  endif()
  farfield_require(nlohmann_json::nlohmann_json "nlohmann-json 3.9 or later" nlohmann-json3-dev)
endif()
