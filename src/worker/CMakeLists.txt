find_package(Parquet CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)

nilas_layer(worker PUBLIC nilas_maintenance PRIVATE Parquet::parquet_shared Snappy::snappy)

add_executable(nilas-worker main.cpp)
target_link_libraries(nilas-worker PRIVATE nilas_worker)
