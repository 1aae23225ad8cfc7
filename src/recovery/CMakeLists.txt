nilas_layer(recovery PUBLIC nilas_maintenance)
