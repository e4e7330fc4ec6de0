# Installs the library, its headers, the command, and what CMake and pkg-config need to find them. Every path
# in the installed files is relative, so the whole may be moved.

if(SKBUILD)
  # The Python package knows these names. A wheel holds no links, so its library has one name.
  set(CMAKE_INSTALL_BINDIR bin)
  set(CMAKE_INSTALL_INCLUDEDIR include)
  set(CMAKE_INSTALL_LIBDIR lib)
else()
  # Before 1.0, a minor version may change the layout of the C++ structs.
  set_target_properties(farfield PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS farfield EXPORT farfield INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY fmm/include/farfield TYPE INCLUDE)

# The library has no dependency to find, so the exported target is the whole config file.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/farfield)
install(EXPORT farfield NAMESPACE farfield:: FILE farfieldConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(farfieldConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/farfieldConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/farfield.pc.in farfield.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/farfield.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(FARFIELD_COMMAND)
  file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET farfield_command APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${library_from_command}")
  install(TARGETS farfield_command)
endif()
