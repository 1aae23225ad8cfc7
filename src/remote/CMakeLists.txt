find_package(CURL REQUIRED)
find_package(pugixml CONFIG REQUIRED GLOBAL)

nilas_layer(remote PUBLIC nilas_base PRIVATE CURL::libcurl pugixml::pugixml)
