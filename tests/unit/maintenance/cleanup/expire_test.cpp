#include "maintenance/expiry/expire.h"

#include <fmt/format.h>

#include "access/audit.h"
#include "catalog/lifecycle.h"
#include "maintenance/cleanup/table_rig.h"

namespace nilas::maintenance {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class ExpireTest : public TableRig {
 protected:
  void write_old(int count) {
    for (int i = 0; i < count; ++i) write({.add = {fmt::format("data/{}", ++files_)}, .age_ms = 9 * day_ms});
  }

  /// Once the job has made its last plan, and before it swaps the pointer.
  void meanwhile(const std::function<void()>& action) { scripted.once("publish", ".metadata.json", action); }

  void set_columns(std::initializer_list<int> ids) {
    std::string fields;
    for (const int id : ids) {
      fields += fmt::format(R"({}{{"id": {}, "name": "c{}", "type": "long", "required": false}})",
                            fields.empty() ? "" : ",", id, id);
    }
    commit_json(R"({"action": "add-schema", "schema": {"type": "struct", "fields": [)" + fields +
                R"(]}}, {"action": "set-current-schema", "schema-id": -1})");
  }

  void partition_by(int column) {
    commit_json(fmt::format(R"({{"action": "add-spec", "spec": {{"fields": [{{"source-id": {0}, "field-id": 100{0},
        "name": "part{0}", "transform": "bucket[4]"}}]}}}}, {{"action": "set-default-spec", "spec-id": -1}})",
                            column));
  }

  Ids schema_ids() {
    Ids ids;
    for (const iceberg::Schema& schema : metadata().schemas) ids.push_back(schema.id());
    return ids;
  }

  Ids spec_ids() {
    Ids ids;
    for (const iceberg::PartitionSpec& spec : metadata().specs) ids.push_back(spec.id);
    return ids;
  }

 private:
  int files_ = 0;
};

TEST_F(ExpireTest, CommitsAsTheServerAndRemovesNoFile) {
  write_old(3);
  const auto files = on_disk();
  const std::string previous = entry().metadata_location();
  const Outcome outcome = expire_snapshots(job());
  EXPECT_EQ(outcome.summary, "Expired 2 snapshots, leaving 1 snapshot.");
  EXPECT_THAT(snapshot_ids(), ElementsAre(3));
  EXPECT_EQ(metadata().metadata_log.back().file, previous);
  EXPECT_THAT(on_disk(), testing::IsSupersetOf(files));
  const auto audit = store.read([](sql::Session& session) { return access::read_audit(session, {}); });
  ASSERT_EQ(audit.size(), 1);
  EXPECT_EQ(audit[0].who + ' ' + audit[0].action + ' ' + audit[0].subject,
            "nilas ExpireSnapshots harbour.tides.levels");

  const std::int64_t revision = entry().revision;
  const Outcome again = expire_snapshots(job());
  EXPECT_FALSE(again.changed || again.again_at_ms);
  EXPECT_EQ(entry().revision, revision);
}

TEST_F(ExpireTest, ADryRunReportsAndChangesNothing) {
  write_old(3);
  Job dry = job();
  dry.dry_run = true;
  EXPECT_EQ(expire_snapshots(dry).counts["expiredSnapshots"], 2);
  EXPECT_EQ(entry().revision, dry.table.revision);
}

TEST_F(ExpireTest, GcEnabledFalseStopsIt) {
  write_old(2);
  set_property("gc.enabled", "false");
  EXPECT_THAT(expire_snapshots(job()).summary, HasSubstr("gc.enabled"));
  EXPECT_THAT(snapshot_ids(), ElementsAre(1, 2));
}

TEST_F(ExpireTest, LeftToItselfItWaitsUntilASnapshotIsAnHourOverdue) {
  write({.age_ms = (5 * day_ms) + minute_ms});
  write({.age_ms = 4 * day_ms});
  Job automatic = job();
  automatic.requested = false;
  const Outcome outcome = expire_snapshots(automatic);
  EXPECT_FALSE(outcome.changed);
  EXPECT_EQ(outcome.again_at_ms, metadata().snapshots[0]->timestamp_ms + (5 * day_ms) + hour_ms);
  automatic.settings.max_snapshot_age_ms -= 2 * hour_ms;
  EXPECT_TRUE(expire_snapshots(automatic).changed);
}

TEST_F(ExpireTest, ATagThatLandsFirstKeepsItsSnapshot) {
  write_old(3);
  meanwhile([&] { set_ref("audited", 1); });
  EXPECT_EQ(expire_snapshots(job()).counts["expiredSnapshots"], 1);
  EXPECT_THAT(snapshot_ids(), ElementsAre(1, 3));
  EXPECT_EQ(on_disk(), rows());
}

TEST_F(ExpireTest, ARollbackThatLandsFirstKeepsItsSnapshot) {
  write_old(3);
  meanwhile([&] { set_ref("main", 1, iceberg::RefKind::branch); });
  expire_snapshots(job());
  EXPECT_THAT(snapshot_ids(), ElementsAre(1));
  expect_intact();
}

TEST_F(ExpireTest, ACommitThatLandsFirstIsKept) {
  write_old(2);
  meanwhile([&] { write({.add = {"data/new"}}); });
  expire_snapshots(job());
  EXPECT_THAT(snapshot_ids(), ElementsAre(3));
  EXPECT_THAT(files_of(3), ElementsAre("data/1", "data/2", "data/new"));
}

TEST_F(ExpireTest, ADropThatLandsFirstKeepsTheWholeHistoryInTheTrash) {
  write_old(2);
  meanwhile([&] { catalog::drop_entry(rival, {}, entry()); });
  EXPECT_THAT([&] { expire_snapshots(job()); }, refused(ErrorKind::no_such_table, "levels"));
  EXPECT_THAT(snapshot_ids(), ElementsAre(1, 2));
}

TEST_F(ExpireTest, ACommitThatWasPreparedBeforeItSucceedsAfterIt) {
  write_old(3);
  const catalog::TableChange change{entry(), {iceberg::AssertRefSnapshotId{"main", 3}}, prepare({.add = {"data/new"}})};
  expire_snapshots(job());
  catalog::commit_table(catalog, {}, change);
  EXPECT_THAT(snapshot_ids(), ElementsAre(3, 4));
}

TEST_F(ExpireTest, PrunesSchemasThatNoSnapshotUses) {
  write_old(1);
  set_columns({1});
  write_old(1);
  set_columns({1, 3});
  write_old(1);
  set_ref("audited", 2);
  EXPECT_EQ(expire_snapshots(job()).counts["removedSchemas"], 1);
  EXPECT_THAT(schema_ids(), ElementsAre(1, 2));
}

TEST_F(ExpireTest, KeepsDefinitionsThatAWriterMayStillHold) {
  write_old(1);
  partition_by(1);

  set_columns({1, 2, 3});
  partition_by(2);
  write({.add = {"data/new"}, .remove = {"data/1"}});
  expire_snapshots(job());
  EXPECT_THAT(schema_ids(), ElementsAre(0, 1));
  EXPECT_THAT(spec_ids(), ElementsAre(0, 1, 2));
}

TEST_F(ExpireTest, KeepsTheLastSchemaOfADroppedColumnWhileThereAreDeleteFiles) {
  write({.add = {"data/a"}, .add_deletes = {"data/deletes"}, .age_ms = 9 * day_ms});
  set_columns({1});
  write_old(1);
  expire_snapshots(job());
  EXPECT_THAT(schema_ids(), ElementsAre(0, 1));
}

TEST_F(ExpireTest, KeepsASpecAndItsSourceColumnWhileAManifestUsesIt) {
  partition_by(2);
  write_old(1);
  partition_by(1);
  set_columns({1});
  write_old(1);
  expire_snapshots(job());
  EXPECT_THAT(spec_ids(), ElementsAre(1, 2));
  EXPECT_THAT(schema_ids(), ElementsAre(0, 1));

  // The manifest that says the file was removed is written with the old spec too.
  write({.remove = {"data/1"}, .age_ms = 9 * day_ms});
  expire_snapshots(job());
  EXPECT_THAT(spec_ids(), ElementsAre(1, 2));

  write_old(1);
  expire_snapshots(job());
  EXPECT_THAT(spec_ids(), ElementsAre(2));
  EXPECT_THAT(schema_ids(), ElementsAre(1));
}

TEST_F(ExpireTest, AnUnreadableManifestListStopsThePruningAlone) {
  write_old(1);
  partition_by(1);
  write_old(1);
  disk.remove(table.key("metadata/list-2.avro"));
  EXPECT_THAT(expire_snapshots(job()).notes, Contains(HasSubstr("list-2.avro")));
  EXPECT_THAT(snapshot_ids(), ElementsAre(2));
  EXPECT_THAT(spec_ids(), ElementsAre(0, 1));
}

}  // namespace
}  // namespace nilas::maintenance
