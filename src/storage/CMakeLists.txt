find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

nilas_layer(storage PUBLIC nilas_remote PRIVATE PostgreSQL::PostgreSQL SQLite3::SQLite3)
nilas_embed(storage schema/1.sql)
nilas_embed(storage schema/2.sql)
