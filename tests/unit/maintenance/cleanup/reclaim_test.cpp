#include "maintenance/sweep/reclaim.h"

#include "catalog/register.h"
#include "catalog/uploads.h"
#include "maintenance/cleanup/table_rig.h"

namespace nilas::maintenance {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ReclaimTest : public TableRig {
 protected:
  ReclaimTest() {
    write({.add = {"data/first"}});
    write({.add = {"data/second"}, .remove = {"data/first"}});
    write({.add = {"data/third"}, .remove = {"data/second"}});
  }
};

TEST_F(ReclaimTest, LeavesOnlyWhatTheCurrentSnapshotNeeds) {
  upload("data/aborted");
  client_delete("data/aborted");
  EXPECT_EQ(reclaim(job()).counts["expiredSnapshots"], 2);
  EXPECT_THAT(snapshot_ids(), ElementsAre(3));
  EXPECT_TRUE(metadata().metadata_log.empty());
  EXPECT_EQ(on_disk(), referenced());
  EXPECT_EQ(rows(), referenced());
  EXPECT_FALSE(reclaim(job()).changed);
}

TEST_F(ReclaimTest, ADryRunCountsWhatARealOneFrees) {
  const auto files = on_disk();
  Job dry = job();
  dry.dry_run = true;
  const Outcome outcome = reclaim(dry);
  EXPECT_EQ(on_disk(), files);
  EXPECT_EQ(entry().revision, dry.table.revision);
  EXPECT_EQ(reclaim(job()).counts, outcome.counts);
}

TEST_F(ReclaimTest, SaysWhatStillHoldsData) {
  set_ref("audited", 1);
  set_ref("trial", 2, iceberg::RefKind::branch);
  write({.add_deletes = {"data/deletes"}});
  const Outcome outcome = reclaim(job());
  EXPECT_THAT(snapshot_ids(), ElementsAre(1, 2, 4));
  EXPECT_THAT(outcome.notes, ElementsAre(HasSubstr("the tag 'audited', the branch 'trial'"), HasSubstr("delete files"),
                                         HasSubstr("column bounds")));
  expect_intact();
}

TEST_F(ReclaimTest, WarnsOfStagedSnapshotsAndOfStreamingWritersThatLoseTheirPlace) {
  write({.summary = {{"flink.job-id", "behind"}}});
  write({.summary = {{"flink.job-id", "ahead"}}});
  write({.branch = "", .summary = {{"wap.id", "load-7"}}});
  EXPECT_THAT(reclaim(job()).notes, ElementsAre(HasSubstr("staged snapshot 6"), HasSubstr("Flink job behind")));
}

TEST_F(ReclaimTest, SparesAllTheFilesOfAStatementThatIsUnderWay) {
  upload("data/early");
  pass(5 * hour_ms);
  const auto statement = prepare({.add = {"data/early", "data/late"}});
  EXPECT_EQ(reclaim(job()).counts["pendingFiles"], 4);
  commit(statement);
  expect_intact();
}

TEST_F(ReclaimTest, AnUploadInPartsIsASignOfAStatement) {
  upload("data/early");
  pass(5 * hour_ms);
  catalog::create_upload(rival, {table, "data/large"}, {});
  reclaim(job());
  EXPECT_TRUE(readable("data/early"));
}

TEST_F(ReclaimTest, FreesUncommittedFilesOnceTheTableHasBeenQuietForAnHour) {
  upload("data/of-a-killed-job");
  pass(hour_ms);
  reclaim(job());
  EXPECT_EQ(on_disk(), referenced());
}

TEST_F(ReclaimTest, SparesTheCheckpointOfAStreamingWriterThatIsDown) {
  write({.summary = {{"flink.job-id", "down"}}});
  upload("data/checkpointed");
  pass(day_ms);
  reclaim(job());
  EXPECT_TRUE(readable("data/checkpointed"));
}

TEST_F(ReclaimTest, IsRefusedWhileGcEnabledIsFalse) {
  set_property("gc.enabled", "false");
  EXPECT_THAT([&] { reclaim(job()); }, refused(ErrorKind::invalid, "gc.enabled"));
  EXPECT_THAT(snapshot_ids(), ElementsAre(1, 2, 3));
}

TEST_F(ReclaimTest, ATagThatLandsFirstKeepsItsFiles) {
  scripted.once("publish", ".metadata.json", [&] { set_ref("audited", 1); });
  reclaim(job());
  EXPECT_TRUE(readable("data/first"));
  EXPECT_FALSE(readable("data/second"));
}

TEST_F(ReclaimTest, ARegisterBetweenProofAndCondemnKeepsItsFiles) {
  const std::string before = entry().metadata_location();
  scripted.once("open", "list-3", [&] { catalog::register_entry(rival, {}, entry(), space, "levels", before); });
  reclaim(job());
  EXPECT_THAT(snapshot_ids(), ElementsAre(1, 2, 3));
  expect_intact();
}

TEST_F(ReclaimTest, OnAFullDiskItFreesOldMetadataToMakeRoomForItsCommit) {
  scripted.before = [&](std::string_view operation, const std::string&) {
    if (operation == "publish" && on_disk().contains(table.metadata_path)) fail(ErrorKind::disk_full, "No space");
  };
  const auto files = std::ssize(on_disk());
  Outcome outcome = reclaim(job());
  EXPECT_EQ(on_disk(), referenced());
  EXPECT_EQ(outcome.counts["freedFiles"], files + 1 - std::ssize(on_disk()));
}

}  // namespace
}  // namespace nilas::maintenance
