find_package(SQLite3 REQUIRED)

nilas_layer(storage PUBLIC nilas_base PRIVATE SQLite3::SQLite3)
nilas_embed(storage schema.sql)
