nilas_layer(http PUBLIC nilas_base PRIVATE OpenSSL::SSL)
