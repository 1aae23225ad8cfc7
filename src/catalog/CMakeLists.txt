nilas_layer(catalog PUBLIC nilas_access nilas_iceberg)
