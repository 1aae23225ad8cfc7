#include "fuzzer.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/manifest_writer.h"
#include "iceberg/table_definition.h"

namespace nilas::fuzz {
namespace {

using namespace iceberg;

TableMetadata table_of(const std::string& version, const std::string& codec) {
  TableDefinition definition = parse_table_definition(parse_json(R"json({
      "schema": {"type": "struct", "fields": [
          {"id": 1, "name": "station", "required": false, "type": "string"},
          {"id": 2, "name": "depth", "required": false, "type": "decimal(20, 2)"},
          {"id": 3, "name": "seen", "required": false, "type": "date"},
          {"id": 4, "name": "salt", "required": false, "type": "float"}]},
      "partition-spec": {"fields": [
          {"source-id": 1, "name": "station", "transform": "identity"},
          {"source-id": 2, "name": "depth", "transform": "identity"},
          {"source-id": 3, "name": "month", "transform": "month"},
          {"source-id": 4, "name": "salt", "transform": "identity"}]}})json",
                                                                 "the table"));
  definition.properties = {{"format-version", version}, {"write.manifest.compression-codec", codec}};
  return new_table(definition, "5b1f0c3e-8a47-4d29-9c61-0e2f7a3b4d58", "s3://lake/t", 1);
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> files;
  for (const char* version : {"1", "2", "3"}) {
    for (const char* codec : {"uncompressed", "gzip", "snappy", "zstd"}) {
      const TableMetadata table = table_of(version, codec);
      ManifestWriter writer(table, 0, ManifestContent::data, 7);
      for (const Value& station : {Value("north"), Value()}) {
        writer.add({.file = {.path = "s3://lake/t/a.parquet",
                             .format = "PARQUET",
                             .partition = {station, Int128{1250}, std::int64_t{684}, 3.5},
                             .record_count = 10,
                             .size_bytes = 700,
                             .metrics = {{{1, 5}}, {{1, 10}, {2, 10}}, {{2, 1}}, {{4, 0}}, {{1, "a"}}, {{1, "b"}}},
                             .split_offsets = {4, 300}}});
      }
      const WrittenManifest manifest = std::move(writer).finish("m.avro");
      files.push_back(manifest.bytes);
      files.push_back(write_manifest_list(table, {.snapshot_id = 7, .sequence_number = 1}, {&manifest.file, 1}).bytes);
    }
  }
  return files;
}

/// As a manifest list, and as a manifest whose entries compaction then writes again.
bool exercise(std::string_view input) {
  static const TableMetadata table = table_of("3", "uncompressed");
  const bool is_list = accepted([&] { write_manifest_list(table, {}, read_manifest_list(input, "list.avro")); });
  const ManifestFile listed{.path = "m.avro", .sequence_number = 1, .first_row_id = 0};
  accepted([&] { read_manifest(input, listed, {}, [](ManifestEntry&) {}); });
  std::optional<ManifestWriter> writer;
  const bool is_manifest = accepted([&] {
    read_manifest(input, listed, {.partition = &table.default_spec(), .all_metrics = true}, [&](ManifestEntry& entry) {
      if (!writer) writer.emplace(table, 0, ManifestContent::data, 8);
      writer->add(entry);
    });
  });
  return is_list || is_manifest;
}

}  // namespace nilas::fuzz
