find_package(Parquet CONFIG REQUIRED)
find_package(roaring CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)

nilas_layer(worker PUBLIC nilas_maintenance PRIVATE Parquet::parquet_shared roaring::roaring Snappy::snappy zstd::libzstd_shared)
# Its loops over values gain from being vectorized.
target_compile_options(nilas_worker PRIVATE -O3)

add_executable(nilas-worker main.cpp)
target_link_libraries(nilas-worker PRIVATE nilas_worker)
