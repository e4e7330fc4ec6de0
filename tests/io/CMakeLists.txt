add_executable(io_tests mesh_files.cpp mesh_repair.cpp npy.cpp pqr.cpp round_trip.cpp table.cpp table_refusals.cpp results.cpp)
target_link_libraries(io_tests PRIVATE farfield doctest_main)
farfield_compile_together(io_tests mesh_files.cpp mesh_repair.cpp)
farfield_compile_together(io_tests npy.cpp pqr.cpp round_trip.cpp results.cpp table.cpp table_refusals.cpp)
# The work is done in the library, and optimising the assertions would double their compile time.
target_compile_options(io_tests PRIVATE -O0)
add_test(NAME io COMMAND io_tests)
