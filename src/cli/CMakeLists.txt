find_package(CLI11 CONFIG REQUIRED)

nilas_layer(cli PUBLIC nilas_migration PRIVATE CLI11::CLI11)
# Its parser takes long to compile.
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(nilas main.cpp)
target_link_libraries(nilas PRIVATE nilas_cli)
