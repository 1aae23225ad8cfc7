cmake_minimum_required(VERSION 4.4)
project(nilas VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initializers leave out the fields that keep their defaults.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)

# Parsing headers is most of a build, so files are compiled several at a time: a name must be unique in its layer.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at a time")
# GCC then takes each file for a header, and fmt must be whole before the first of them uses part of it.
add_compile_options(-Wno-subobject-linkage "SHELL:-include fmt/format.h")

include(cmake/layer.cmake)

# In the order of docs/architecture.md: a layer uses only those before it.
add_subdirectory(src/base)
add_subdirectory(src/remote)
add_subdirectory(src/iceberg)
add_subdirectory(src/storage)
add_subdirectory(src/access)
add_subdirectory(src/catalog)
add_subdirectory(src/maintenance)
add_subdirectory(src/recovery)
add_subdirectory(src/http)
add_subdirectory(src/api)
add_subdirectory(src/migration)
add_subdirectory(src/cli)
add_subdirectory(src/worker)

add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
add_subdirectory(tests/crash EXCLUDE_FROM_ALL)
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
add_subdirectory(tests/planning)
