nilas_layer(access PUBLIC nilas_storage PRIVATE OpenSSL::Crypto)
