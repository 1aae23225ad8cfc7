find_package(GTest CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crash_tests ${sources})
# It defines functions of the C library, which fortified headers define too.
set_source_files_properties(system_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -U_FORTIFY_SOURCE)
target_compile_options(crash_tests PRIVATE -Og)
target_link_libraries(crash_tests PRIVATE nilas_cli table_client Parquet::parquet_shared GTest::gmock_main)
add_dependencies(crash_tests nilas-worker)
add_dependencies(unit_tests crash_tests)
