find_package(prometheus-cpp CONFIG REQUIRED)

nilas_layer(api PUBLIC nilas_http nilas_recovery PRIVATE prometheus-cpp::core pugixml::pugixml)
nilas_thrift(api hive/metastore.thrift metastore_types Metastore)

# `./dev` builds the web console there, from console/.
set(console $ENV{NILAS_TOOLCHAIN}/../console)
set_source_files_properties(console.cpp PROPERTIES COMPILE_OPTIONS --embed-dir=${console} OBJECT_DEPENDS ${console}/.stamp)
