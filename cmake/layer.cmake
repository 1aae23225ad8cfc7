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
