nilas_layer(maintenance PUBLIC nilas_catalog)
