nilas_layer(iceberg PUBLIC nilas_base)
