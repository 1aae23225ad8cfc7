# nilas_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Makes the library nilas_NAME from every source file under the current folder, but for main.cpp.
function(nilas_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(nilas_${name} STATIC ${sources})
  target_include_directories(nilas_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(nilas_${name} ${ARGN})
endfunction()

# nilas_embed(LAYER FILE)
# Lets the layer include "LAYER/FILE.inc": the text of FILE, of the current folder, as a string literal.
function(nilas_embed layer file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${layer}/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(nilas_${layer} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

# nilas_thrift(LAYER FILE GENERATED...)
# Lets the layer, and those that use it, include <thrift_gen/NAME.h> for each GENERATED name of the IDL file.
function(nilas_thrift layer file)
  find_program(THRIFT thrift REQUIRED)
  find_library(THRIFT_LIBRARY thrift REQUIRED)
  set(folder ${PROJECT_BINARY_DIR}/generated/thrift_gen)
  # When configuring, so that the linter finds the headers before any build.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(MAKE_DIRECTORY ${folder})
  execute_process(COMMAND ${THRIFT} --gen cpp:no_skeleton,moveable_types --out ${folder} ${CMAKE_CURRENT_SOURCE_DIR}/${file}
                  COMMAND_ERROR_IS_FATAL ANY)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.cpp")
  add_library(nilas_${layer}_thrift STATIC ${ARGN})
  target_compile_options(nilas_${layer}_thrift PRIVATE -w -O1)
  target_include_directories(nilas_${layer}_thrift SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(nilas_${layer}_thrift PUBLIC ${THRIFT_LIBRARY} nilas_base)
  target_link_libraries(nilas_${layer} PUBLIC nilas_${layer}_thrift)
endfunction()
