# A libFuzzer program for each NAME_fuzzer.cpp; they build in the preset `fuzz`.
add_library(fuzz_support OBJECT fuzzer.cpp ${PROJECT_SOURCE_DIR}/src/api/s3/aws_chunked.cpp)
target_link_libraries(fuzz_support PUBLIC nilas_access nilas_http nilas_iceberg)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
