find_package(aws-c-common CONFIG REQUIRED)
find_package(aws-checksums CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS json url GLOBAL)
find_package(fmt CONFIG REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)
find_package(ZLIB REQUIRED)

nilas_layer(base PUBLIC Boost::json fmt::fmt PRIVATE AWS::aws-checksums Boost::url OpenSSL::Crypto ZLIB::ZLIB)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NILAS_VERSION="${PROJECT_VERSION}")
