find_package(prometheus-cpp CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)

nilas_layer(api PUBLIC nilas_http nilas_recovery PRIVATE prometheus-cpp::core pugixml::pugixml)
