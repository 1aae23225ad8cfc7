find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)

nilas_layer(cli PUBLIC nilas_api PRIVATE CLI11::CLI11 CURL::libcurl)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS NILAS_VERSION="${PROJECT_VERSION}")

add_executable(nilas main.cpp)
target_link_libraries(nilas PRIVATE nilas_cli)
