#include <fmt/format.h>

#include "iceberg/requirement.h"
#include "iceberg/update.h"
#include "sample_table.h"
#include "support/errors.h"

namespace nilas::iceberg {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::vector<std::pair<std::int64_t, std::int64_t>> log_of(const TableMetadata& table) {
  std::vector<std::pair<std::int64_t, std::int64_t>> entries;
  entries.reserve(table.snapshot_log.size());
  for (const SnapshotLogEntry& entry : table.snapshot_log) entries.emplace_back(entry.snapshot_id, entry.timestamp_ms);
  return entries;
}

std::string set_property(std::string_view key, std::string_view value) {
  return fmt::format(R"({{"action": "set-properties", "updates": {{"{}": "{}"}}}})", key, value);
}

std::string add_spec(std::string_view name, std::string_view transform, int source_id, int field_id) {
  return fmt::format(R"({{"action": "add-spec", "spec": {{"spec-id": 77, "fields": [
      {{"name": "{}", "transform": "{}", "source-id": {}, "field-id": {}}}]}}}})",
                     name, transform, source_id, field_id);
}

std::string only_column(int id, std::string_view name, std::string_view type) {
  return fmt::format(R"({{"action": "add-schema", "schema": {{"type": "struct", "fields": [
      {{"id": {}, "name": "{}", "required": false, "type": "{}"}}]}}}},
      {{"action": "set-current-schema", "schema-id": -1}})",
                     id, name, type);
}

auto refuses(const TableMetadata& table, const std::string& updates) {
  return [=] { updated(table, updates); };
}

TEST(TableUpdate, UpdatesWithoutEffectGiveNothing) {
  const TableMetadata table = updated(sample_table(), append(1) + "," + set_property("a", "b"));
  const auto updates =
      parse_table_updates(parse(fmt::format(R"([{}, {}, {},
      {{"action": "remove-snapshots", "snapshot-ids": [5]}}, {{"action": "remove-properties", "removals": ["c"]}},
      {{"action": "set-location", "location": "s3://lake/t/"}}, {{"action": "add-schema", "schema": {}}},
      {{"action": "set-current-schema", "schema-id": -1}}])",
                                            set_branch("main", 1), set_property("a", "b"),
                                            set_property("format-version", "2"), table.current_schema().json_text()))
                              .as_array());
  EXPECT_FALSE(iceberg::apply(&table, updates, later_ms).has_value());
}

TEST(TableUpdate, ACommitSharesTheSnapshotsOfItsBase) {
  const TableMetadata table = updated(sample_table(), append(1));
  const std::vector<TableUpdate> updates{SetProperties{{{"a", "b"}}}};
  EXPECT_EQ(iceberg::apply(&table, updates, later_ms)->snapshots, table.snapshots);
}

TEST(TableUpdate, TheLogOmitsSnapshotsThatOneRequestMovedPast) {
  const TableMetadata table = updated(sample_table(), append(1, 1300) + "," + append(2, 1200));
  EXPECT_THAT(log_of(table), ElementsAre(Pair(2, 1200)));
  EXPECT_THAT(log_of(updated(table, set_branch("main", 1))), ElementsAre(Pair(2, 1200), Pair(1, later_ms)));
}

TEST(TableUpdate, AWrongClockCannotBreakTheLog) {
  TableMetadata table = updated(sample_table(), append(1, later_ms));
  table = updated(table, append(2, 5));
  table = updated(table, append(3, 9'000'000'000), later_ms + 7);
  table = updated(table, set_property("a", "b"), 0);
  EXPECT_THAT(log_of(table), ElementsAre(Pair(1, later_ms), Pair(2, later_ms), Pair(3, later_ms + 7)));
  EXPECT_EQ(table.last_updated_ms, later_ms + 7);
  EXPECT_EQ(table.find_snapshot(2)->timestamp_ms, 5);
}

TEST(TableUpdate, RemovingASnapshotTakesItsRefsStatisticsAndEarlierLog) {
  TableMetadata table = sample_table();
  for (const int id : {1, 2, 3}) table = updated(table, append(id));
  table =
      updated(table, set_branch("gone", 2) + "," + set_branch("moved", 2) + R"(, {"action": "set-partition-statistics",
      "partition-statistics": {"snapshot-id": 2, "statistics-path": "p", "file-size-in-bytes": 1}})");
  table = updated(table, set_branch("moved", 1) + R"(, {"action": "remove-snapshots", "snapshot-ids": [2, 99]})");
  EXPECT_THAT(table.refs, ElementsAre(testing::Key("main"), testing::Key("moved")));
  EXPECT_THAT(log_of(table), ElementsAre(Pair(3, later_ms)));
  EXPECT_TRUE(table.partition_statistics.empty());
  EXPECT_EQ(table.snapshots.size(), 2);
}

TEST(TableUpdate, StaleSequenceNumbersAndRowIdsMayBeRetried) {
  const auto rows = [](int first) { return fmt::format(R"(, "first-row-id": {}, "added-rows": 10)", first); };
  const TableMetadata table = updated(sample_table(3), add_snapshot(5, later_ms, rows(20)));
  EXPECT_EQ(table.next_row_id, 30);
  EXPECT_THAT(refuses(table, add_snapshot(4, later_ms, rows(30))),
              refused(ErrorKind::commit_failed, "sequence number"));
  EXPECT_THAT(refuses(table, add_snapshot(6, later_ms, rows(29))), refused(ErrorKind::commit_failed, "first-row-id"));
  EXPECT_THAT(refuses(table, add_snapshot(6)), refused(ErrorKind::invalid, "first-row-id"));
  EXPECT_EQ(updated(table, add_snapshot(1, later_ms, rows(30))).last_sequence_number, 5);
}

TEST(TableUpdate, NumbersThatWouldOverflowAreRefused) {
  const TableMetadata table = sample_table(3);
  EXPECT_THAT(refuses(table, add_snapshot(9223372036854775807)), refused(ErrorKind::invalid, "overflow"));
  EXPECT_THAT(refuses(table, add_snapshot(1, 0, R"(, "first-row-id": 9223372036854775807, "added-rows": 1)")),
              refused(ErrorKind::invalid, "overflow"));
  EXPECT_THAT(refuses(table, only_column(2147483647, "c", "int")), refused(ErrorKind::invalid, "Invalid field id"));
  EXPECT_THAT(refuses(table, add_spec("p", "day", 3, 2147483647)), refused(ErrorKind::invalid, "Invalid field id"));
}

TEST(TableUpdate, OldSpecsMustStayReadable) {
  const TableMetadata table = updated(sample_table(), add_spec("seen_day", "day", 3, 1000));
  EXPECT_EQ(updated(table, only_column(1, "id", "long")).specs.size(), 2);
  EXPECT_THAT(refuses(table, only_column(3, "seen", "string")), refused(ErrorKind::invalid, "Invalid source type"));
  EXPECT_THAT(refuses(table, only_column(4, "seen_day", "int")), refused(ErrorKind::invalid, "name of a column"));
  EXPECT_THAT(refuses(table, add_spec("z", "hilbert", 3, 1001)), refused(ErrorKind::invalid, "unknown transform"));
  EXPECT_THAT(refuses(table, add_spec("h", "hour", 3, 1000)), refused(ErrorKind::invalid, "Conflicting partition"));
}

TEST(TableUpdate, ASnapshotKeepsItsSchema) {
  const TableMetadata table =
      updated(sample_table(), add_snapshot(1, later_ms, R"(, "schema-id": 0)") + "," + only_column(1, "id", "long"));
  const std::string removal = R"({"action": "remove-schemas", "schema-ids": [0]})";
  EXPECT_THAT(refuses(table, removal), refused(ErrorKind::invalid, "needs schema 0"));
  EXPECT_EQ(updated(table, removal + R"(, {"action": "remove-snapshots", "snapshot-ids": [1]})").schemas.size(), 1);

  TableMetadata registered = table;
  registered.schemas.erase(registered.schemas.begin());
  EXPECT_EQ(updated(registered, append(2)).snapshots.size(), 2);
}

TEST(TableUpdate, PropertiesThatJavaCouldNotReadAreRefused) {
  const TableMetadata table = sample_table();
  EXPECT_THAT(refuses(table, set_property("commit.retry.num-retries", "-1")), refused(ErrorKind::invalid, "from 0"));
  EXPECT_THAT(refuses(table, set_property("format-version", "3")), refused(ErrorKind::invalid, "upgrade-format"));
  EXPECT_THAT(refuses(table, set_property(std::string(50'001, 'k'), "")), refused(ErrorKind::invalid, "longer than"));
}

TEST(TableUpdate, ACreateNeedsAllItsParts) {
  const std::vector<TableUpdate> whole{AssignUuid{std::string(sample_uuid)}, SetLocation{"s3://lake/n"},
                                       AddSchema{sample_table().current_schema()}, AddSpec{}, AddSortOrder{}};
  EXPECT_EQ(iceberg::apply(nullptr, whole, later_ms)->format_version, 2);
  for (int missing = 0; missing < std::ssize(whole); ++missing) {
    std::vector<TableUpdate> updates = whole;
    updates.erase(updates.begin() + missing);
    EXPECT_THAT([&] { iceberg::apply(nullptr, updates, later_ms); }, refused(ErrorKind::invalid, "")) << missing;
  }
}

TEST(Requirement, FailuresReadAsJavasDo) {
  const TableMetadata table = updated(sample_table(), append(1));
  for (const auto& [requirement, message] : std::vector<std::pair<TableRequirement, std::string>>{
           {AssertCreate{}, "table already exists"},
           {AssertTableUuid{"other"}, "UUID does not match"},
           {AssertRefSnapshotId{"main", std::nullopt}, "branch main was created concurrently"},
           {AssertRefSnapshotId{"main", 2}, "branch main has changed: expected id 2 != 1"},
           {AssertRefSnapshotId{"audit", 2}, "branch or tag audit is missing"},
           {AssertLastAssignedFieldId{9}, "last assigned field id changed"},
           {AssertCurrentSchemaId{9}, "current schema changed"},
           {AssertLastAssignedPartitionId{9}, "last assigned partition id changed"},
           {AssertDefaultSpecId{9}, "default partition spec changed"},
           {AssertDefaultSortOrderId{9}, "default sort order changed"}}) {
    EXPECT_THAT([&] { check({&requirement, 1}, &table); },
                refused(ErrorKind::commit_failed, "Requirement failed: " + message));
  }
}

}  // namespace
}  // namespace nilas::iceberg
