find_package(Snappy CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

nilas_layer(iceberg PUBLIC nilas_base PRIVATE Snappy::snappy ZLIB::ZLIB zstd::libzstd_shared)
