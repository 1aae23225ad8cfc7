find_package(roaring CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

nilas_layer(iceberg PUBLIC nilas_base PRIVATE roaring::roaring Snappy::snappy ZLIB::ZLIB zstd::libzstd_shared)
