// As much of a Parquet file's structure as it takes to find its pages and their checksums.
namespace cpp nilas.migration.outline

struct Chunk {
  7: required i64 stored_bytes
  9: required i64 first_data_page
  11: optional i64 dictionary_page
}
struct Column { 3: optional Chunk chunk }
struct RowGroup { 1: required list<Column> columns }
struct Footer {
  3: required i64 rows
  4: required list<RowGroup> row_groups
}
struct PageHeader {
  1: required i32 type
  3: required i32 stored_bytes
  4: optional i32 crc
}
