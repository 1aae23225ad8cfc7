#include "iceberg/table_metadata.h"

#include "sample_table.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

using testing::ElementsAre;

constexpr std::string_view oldest_form = R"({
  "format-version": 1, "location": "s3://lake/old/", "last-updated-ms": 500, "last-column-id": 1,
  "schema": {"type": "struct", "fields": [{"id": 1, "name": "day", "required": true, "type": "date"}]},
  "partition-spec": [{"name": "day_month", "transform": "month", "source-id": 1}],
  "current-snapshot-id": 9223372036854775807,
  "snapshots": [{"snapshot-id": 9223372036854775807, "timestamp-ms": 400, "manifests": ["s3://lake/old/m.avro"]}]})";

constexpr std::string_view with_extensions = R"({
  "format-version": 3, "table-uuid": "5b1f0c3e-8a47-4d29-9c61-0e2f7a3b4d58", "location": "s3://lake/t",
  "last-updated-ms": 100000, "last-sequence-number": 1, "next-row-id": 5, "last-column-id": 2, "x \"top\"": [1, null],
  "current-schema-id": 0, "schemas": [{"type": "struct", "schema-id": 0, "x": 1, "fields": [
    {"id": 1, "name": "a", "required": false, "x": 2,
     "type": {"type": "list", "element-id": 2, "element": "int", "element-required": true, "x": 3}}]}],
  "default-spec-id": 0, "last-partition-id": 1000, "partition-specs": [{"spec-id": 0, "fields": [], "x": 4},
    {"spec-id": 1, "fields": [{"name": "p", "transform": "Hilbert[3]", "source-id": 9, "field-id": 1000, "x": 5}]}],
  "default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": [], "x": 6}, {"order-id": 1, "fields": [
    {"transform": "identity", "source-id": 9, "direction": "desc", "null-order": "nulls-last", "x": 7}]}],
  "properties": {"owner": "气象站\n"}, "current-snapshot-id": 7,
  "refs": {"main": {"snapshot-id": 7, "type": "branch", "max-ref-age-ms": 9, "x": 8}},
  "snapshots": [{"snapshot-id": 7, "sequence-number": 1, "timestamp-ms": 100000, "manifest-list": "s3://lake/t/l.avro",
    "summary": {"operation": "append"}, "first-row-id": 0, "added-rows": 5, "key-id": "k", "x": 9}],
  "statistics": [{"snapshot-id": 7, "statistics-path": "s", "file-size-in-bytes": 2, "file-footer-size-in-bytes": 1,
    "blob-metadata": [{"type": "t", "snapshot-id": 7, "sequence-number": 1, "fields": [1], "x": 10}], "x": 11}],
  "partition-statistics": [{"snapshot-id": 7, "statistics-path": "p", "file-size-in-bytes": 2, "x": 12}],
  "encryption-keys": [{"key-id": "k", "encrypted-key-metadata": "AAEC", "x": 13}],
  "snapshot-log": [{"timestamp-ms": 100000, "snapshot-id": 7}],
  "metadata-log": [{"timestamp-ms": 50, "metadata-file": "s3://lake/t/0.json"}]})";

TEST(TableMetadata, UnknownFieldsSurviveARoundTrip) {
  EXPECT_EQ(parse(serialize(parse_table_metadata(parse(with_extensions)))), parse(with_extensions));
}

TEST(TableMetadata, ReadsTheOldestFormOfV1) {
  const TableMetadata table = parse_table_metadata(parse(serialize(parse_table_metadata(parse(oldest_form)))));
  EXPECT_EQ(table.location, "s3://lake/old");
  EXPECT_EQ(table.default_spec().fields.at(0).field_id, 1000);
  EXPECT_EQ(table.last_partition_id, 1000);
  EXPECT_TRUE(table.default_sort_order().fields.empty());
  EXPECT_EQ(table.current_snapshot()->id, 9223372036854775807);
  EXPECT_THAT(table.current_snapshot()->details().manifests, ElementsAre("s3://lake/old/m.avro"));
  EXPECT_TRUE(table.unknown_fields.empty());
}

TEST(TableMetadata, ATableWithoutAUuidGetsOneBeforeV2) {
  const TableMetadata table = parse_table_metadata(parse(oldest_form));
  const std::string upgrade = R"({"action": "upgrade-format-version", "format-version": 2})";
  EXPECT_THAT([&] { updated(table, upgrade); }, refused(ErrorKind::invalid, "needs a UUID"));
  const std::string assign = R"({"action": "assign-uuid", "uuid": ")" + std::string(sample_uuid) + "\"}";
  EXPECT_FALSE(parse(serialize(updated(table, assign + "," + upgrade))).as_object().contains("schema"));
}

TEST(TableMetadata, PartsThatDoNotFitTogetherAreRefused) {
  struct Case {
    const char* pointer;
    const char* value;
    const char* fragment;
  };
  for (const Case& damage :
       std::initializer_list<Case>{{"/format-version", "4", "Unsupported format version"},
                                   {"/table-uuid", R"("t1")", "Invalid table UUID"},
                                   {"/location", R"("/")", "needs a location"},
                                   {"/current-schema-id", "1", "no schema with id 1"},
                                   {"/default-spec-id", "1", "Cannot find source column 9"},
                                   {"/default-sort-order-id", "1", "Cannot find source column 9"},
                                   {"/partition-specs/1/spec-id", "0", "More than one partition spec"},
                                   {"/sort-orders/0/order-id", "5", "no sort order with id 0"},
                                   {"/last-column-id", "1", "last column id"},
                                   {"/last-partition-id", "999", "last partition id"},
                                   {"/last-sequence-number", "0", "above the table's last"},
                                   {"/next-row-id", "null", "'next-row-id' of table metadata is missing"},
                                   {"/current-snapshot-id", "null", "not that of the main branch"},
                                   {"/snapshots/0/snapshot-id", "8", "does not exist"},
                                   {"/last-updated-ms", "39999", "run backwards"},
                                   {"/metadata-log/0/timestamp-ms", "-9223372036854775808", "run backwards"}}) {
    json::value value = parse(with_extensions);
    value.at_pointer(damage.pointer) = parse(damage.value);
    EXPECT_THAT([&] { parse_table_metadata(value); }, refused(ErrorKind::invalid, damage.fragment)) << damage.pointer;
  }
}

TEST(TableMetadata, RefsSelectsTheSnapshotsThatRefsName) {
  const TableMetadata table =
      updated(sample_table(), append(1) + "," + append(2) + "," + append(3) + "," + set_branch("old", 1));
  const TableMetadata slim = parse_table_metadata(parse(serialize(table, SnapshotSelection::refs)));
  EXPECT_EQ(slim.snapshots.size(), 2);
  EXPECT_EQ(slim.find_snapshot(2), nullptr);
}

TEST(TableMetadata, TheMetadataLogKeepsTheNewestFiles) {
  TableMetadata table = sample_table();
  table.properties["write.metadata.previous-versions-max"] = "2";
  for (const char* file : {"a", "b", "c"}) supersede(table, file, created_ms);
  ASSERT_EQ(table.metadata_log.size(), 2);
  EXPECT_EQ(table.metadata_log.front().file, "b");

  table.properties["write.metadata.previous-versions-max"] = "-4";
  supersede(table, "d", 0);
  ASSERT_EQ(table.metadata_log.size(), 1);
  EXPECT_EQ(table.metadata_log.front().file, "d");
  EXPECT_EQ(table.metadata_log.front().timestamp_ms, created_ms);
}

}  // namespace
}  // namespace nilas::iceberg
