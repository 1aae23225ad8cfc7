find_package(pugixml CONFIG REQUIRED)

nilas_layer(api PUBLIC nilas_http nilas_maintenance PRIVATE pugixml::pugixml)
