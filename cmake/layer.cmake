# nilas_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Makes the library nilas_NAME from every source file under the current folder, but for main.cpp.
function(nilas_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(nilas_${name} STATIC ${sources})
  target_include_directories(nilas_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(nilas_${name} ${ARGN})
endfunction()
