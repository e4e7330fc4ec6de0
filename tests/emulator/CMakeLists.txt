find_package(Boost REQUIRED COMPONENTS context)
find_package(Threads REQUIRED)

# Shared, so that every module of a process sees the same device.
add_library(farfield_cuda_emulator SHARED
  source/arena.cpp
  source/cooperation.cpp
  source/device.cpp
  source/fiber.cpp
  source/graphs.cpp
  source/host_pointers.cpp
  source/launch.cpp
  source/memory.cpp
  source/page_guard.cpp
  source/scheduler.cpp
  source/state.cpp
  source/streams.cpp
  source/tensor_cores.cpp)
get_target_property(together farfield_cuda_emulator SOURCES)
farfield_compile_together(farfield_cuda_emulator ${together})
target_include_directories(farfield_cuda_emulator BEFORE PUBLIC include)
target_compile_definitions(farfield_cuda_emulator PUBLIC FARFIELD_EMULATED_CUDA)
target_compile_features(farfield_cuda_emulator PUBLIC cxx_std_20)
target_link_libraries(farfield_cuda_emulator PRIVATE Boost::context Threads::Threads)
# The scheduler runs between any two threads of a kernel, and on a stack that it poisons in part, so it
# is never instrumented. It looks for AddressSanitizer at run time. The kernels keep their own flags.
target_compile_options(farfield_cuda_emulator PRIVATE -O3 -fno-sanitize=all)

add_executable(emulator_tests
  tests/barriers.cpp
  tests/graphs.cpp
  tests/launches.cpp
  tests/main.cpp
  tests/memory.cpp
  tests/primitives.cpp
  tests/tensor_cores.cpp
  tests/warps.cpp)
get_target_property(together emulator_tests SOURCES)
list(REMOVE_ITEM together tests/main.cpp)
farfield_compile_together(emulator_tests ${together})
target_link_libraries(emulator_tests PRIVATE farfield_cuda_emulator doctest::doctest Threads::Threads)

add_test(NAME emulator_tests COMMAND emulator_tests)
add_test(NAME emulator_tests_with_mprotect COMMAND emulator_tests)
set_tests_properties(emulator_tests_with_mprotect PROPERTIES
  ENVIRONMENT "FARFIELD_PAGE_GUARD=mprotect;FARFIELD_THREAD_ORDER=reverse")
