#include "maintenance/sweep/sweep.h"

#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "catalog/create.h"
#include "catalog/objects.h"
#include "maintenance/cleanup/table_rig.h"
#include "maintenance/sweep/collector.h"

namespace nilas::maintenance {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

bool comes_back_in(const Outcome& outcome, std::int64_t time_ms) {
  return outcome.again_at_ms && std::abs(*outcome.again_at_ms - now_ms() - time_ms) < minute_ms;
}

class SweepTest : public TableRig {
 protected:
  /// Both stages, with all the time that they need.
  void sweep_fully() {
    pass(3 * day_ms);
    sweep(job());
    pass(day_ms);
    sweep(job());
  }

  void leave_without_row(const std::string& path) {
    const auto object = disk.stage();
    object->append("left");
    object->publish(table.key(path));
  }

  std::set<std::string> marked() { return rows("marked_ms IS NOT NULL"); }
};

TEST_F(SweepTest, MarksAnUncommittedFileAfterThreeDaysAndFreesItADayLater) {
  upload("data/orphan");
  pass((3 * day_ms) - hour_ms);
  Outcome outcome = sweep(job());
  EXPECT_FALSE(outcome.changed);
  EXPECT_TRUE(comes_back_in(outcome, hour_ms));

  pass(hour_ms);
  outcome = sweep(job());
  EXPECT_EQ(outcome.summary, "Freed 0 files (0 B) and marked 1 file (4 B).");
  EXPECT_TRUE(comes_back_in(outcome, day_ms));

  pass(day_ms - hour_ms);
  EXPECT_EQ(sweep(job()).counts["waitingFiles"], 1);
  EXPECT_TRUE(readable("data/orphan"));

  pass(hour_ms);
  outcome = sweep(job());
  EXPECT_EQ(outcome.counts["freedBytes"], 4);
  EXPECT_FALSE(outcome.again_at_ms);
  EXPECT_THAT(on_disk(), ElementsAre(table.metadata_path));
  EXPECT_EQ(rows(), on_disk());
}

TEST_F(SweepTest, MarksAtOnceWhatAClientDeletedAndWhatOnlyExpiredSnapshotsUsed) {
  write({.add = {"data/old", "data/kept"}});
  write({.remove = {"data/old"}});
  remove_snapshots({1});
  upload("data/aborted");
  upload("data/in-flight");
  client_delete("data/aborted");
  sweep(job());
  EXPECT_THAT(marked(), ElementsAre("data/aborted", "data/old", "metadata/list-1.avro", "metadata/manifest-1.avro"));
}

TEST_F(SweepTest, KeepsAllThatAnySnapshotNeedsThoughAClientDeletedIt) {
  write({.add = {"data/first"}, .add_deletes = {"data/vectors.puffin"}});
  write({.add = {"data/staged"}, .branch = ""});
  write({.add = {"data/trial"}, .branch = "trial"});
  write({.remove = {"data/first", "data/vectors.puffin"}});
  commit_json(fmt::format(R"({{"action": "set-statistics", "statistics": {{"snapshot-id": 1, "statistics-path": "{}",
      "file-size-in-bytes": 4, "file-footer-size-in-bytes": 1, "blob-metadata": []}}}},
      {{"action": "set-partition-statistics", "partition-statistics": {{"snapshot-id": 1, "statistics-path": "{}",
      "file-size-in-bytes": 4}}}})",
                          upload("metadata/table.stats"), upload("metadata/partition.stats")));
  const auto files = on_disk();
  for (const std::string& path : files) client_delete(path);
  sweep_fully();
  EXPECT_EQ(on_disk(), files);

  remove_snapshots({1});
  sweep_fully();
  EXPECT_FALSE(readable("metadata/table.stats") || readable("metadata/partition.stats"));
  expect_intact();
}

TEST_F(SweepTest, KeepsAFileThatAManifestNamesByAnotherAddress) {
  for (const char* path : {"data/a", "data/b", "data/c"}) upload(path);
  write(
      {.add = {"oss://" + table.folder() + "/data/a", "file://" + disk_folder() + "/data/b", "s3://elsewhere/data/c"}});
  sweep_fully();
  EXPECT_TRUE(readable("data/a") && readable("data/b"));
  EXPECT_FALSE(readable("data/c"));
}

TEST_F(SweepTest, LeavesOtherTablesAndOneWithoutMetadataAlone) {
  const catalog::Entry first = table;
  table = catalog::create_table(rival, {}, space, "blank", std::nullopt).entry;
  upload("data/early");
  sweep_fully();
  const catalog::Entry blank = std::exchange(table, first);
  sweep_fully();
  table = blank;
  EXPECT_TRUE(readable("data/early"));
}

TEST_F(SweepTest, AnUnreadableManifestStopsItAndIsNamed) {
  write({.add = {"data/a"}});
  upload("data/orphan");
  pass(3 * day_ms);
  sweep(job());
  pass(day_ms);
  const auto files = rows();
  std::fstream(disk_folder() + "/metadata/manifest-1.avro") << "damage";
  EXPECT_THAT([&] { sweep(job()); }, refused(ErrorKind::corrupt, "manifest-1.avro"));
  disk.remove(table.key("metadata/list-1.avro"));
  EXPECT_THAT([&] { sweep(job()); }, refused(ErrorKind::corrupt, "list-1.avro"));
  EXPECT_EQ(rows("state = 'live'"), files);
}

TEST_F(SweepTest, TheLongestWaitsMeanNever) {
  upload("data/orphan");
  upload("data/aborted");
  client_delete("data/aborted");
  leave_without_row("data/stray");
  const auto files = on_disk();
  Job patient = job();
  patient.bucket = {.unreferenced_ms = forever_ms, .non_current_ms = forever_ms};
  for (int run = 0; run < 2; ++run) {
    pass(900 * day_ms);
    EXPECT_FALSE(sweep(patient).again_at_ms);
  }
  EXPECT_THAT(marked(), ElementsAre("data/aborted"));
  EXPECT_EQ(on_disk(), files);
}

TEST_F(SweepTest, GcEnabledFalseStopsIt) {
  upload("data/orphan");
  set_property("gc.enabled", "false");
  sweep_fully();
  EXPECT_THAT(sweep(job()).summary, HasSubstr("gc.enabled"));
  EXPECT_THAT(marked(), IsEmpty());
  EXPECT_TRUE(readable("data/orphan"));
}

TEST_F(SweepTest, ADryRunCountsWhatARealOneDoesAndChangesNothing) {
  upload("data/due");
  pass(3 * day_ms);
  sweep(job());
  upload("data/next");
  leave_without_row("data/stray");
  pass(4 * day_ms + minute_ms);
  const auto files = on_disk();
  Job dry = job();
  dry.dry_run = true;
  const Outcome outcome = sweep(dry);
  EXPECT_EQ(outcome.summary, "Would free 2 files (8 B) and mark 1 file (4 B).");
  EXPECT_EQ(on_disk(), files);
  EXPECT_THAT(marked(), ElementsAre("data/due"));
  EXPECT_EQ(sweep(job()).counts, outcome.counts);
}

TEST_F(SweepTest, FreesAMetadataFileADayAfterItFellOffTheLog) {
  set_property("write.metadata.previous-versions-max", "1");
  const std::string logged = entry().metadata_path;
  pass(30 * day_ms);
  write({});
  sweep(job());
  EXPECT_THAT(marked(), ElementsAre(table.metadata_path));
  EXPECT_TRUE(readable(table.metadata_path));
  pass(day_ms);
  sweep(job());
  EXPECT_FALSE(readable(table.metadata_path));
  EXPECT_TRUE(readable(logged));
}

TEST_F(SweepTest, FreesTheOldestMetadataFilesAtOncePastTheBudget) {
  Paths paths{table.metadata_path};
  set_property("write.metadata.previous-versions-max", "1");
  for (int i = 0; i < 5; ++i) {
    paths.push_back(entry().metadata_path);
    set_property("round", std::to_string(i));
  }
  paths.push_back(entry().metadata_path);
  execute(fmt::format("UPDATE objects SET size = {} WHERE path <> '{}'", old_metadata_bytes / 2, paths.back()));
  EXPECT_TRUE(comes_back_in(sweep(job()), minute_ms));
  EXPECT_THAT(on_disk(), ElementsAre(paths[3], paths[4], paths[5], paths[6]));
}

TEST_F(SweepTest, LeftToItselfItReadsManifestsHourlyAndSeesToMetadataFilesBetween) {
  write({.add = {"data/a"}});
  Job automatic = job();
  automatic.requested = false;
  sweep(automatic);
  // A manifest may name any file, even one of these.
  write({.add = {table.location() + '/' + table.metadata_path}, .remove = {"data/a"}});
  remove_snapshots({1});
  set_property("write.metadata.previous-versions-max", "1");
  scripted.once("open", ".avro", [] { ADD_FAILURE() << "It read a manifest"; });
  const Outcome outcome = sweep(automatic);
  EXPECT_THAT(marked(), ElementsAre(HasSubstr("metadata/00001-"), HasSubstr("metadata/00002-")));
  EXPECT_TRUE(comes_back_in(outcome, hour_ms));

  scripted.before = [](auto, const auto&) {};
  pass(hour_ms);
  sweep(automatic);
  EXPECT_THAT(marked(), Contains("data/a"));
  EXPECT_THAT(marked(), Not(Contains(table.metadata_path)));
}

TEST_F(SweepTest, FreesTheClaimOfAnUploadThatNeverFinishedButNotWithinADay) {
  upload("data/half");
  execute("UPDATE objects SET state = 'claimed' WHERE path = 'data/half'");
  Job hasty = job();
  hasty.bucket = {.unreferenced_ms = 1, .non_current_ms = 1};
  pass(23 * hour_ms);
  EXPECT_FALSE(sweep(hasty).changed);
  pass(hour_ms);
  sweep(hasty);
  EXPECT_THAT(on_disk(), ElementsAre(table.metadata_path));
  upload("data/half", "other bytes");
}

TEST_F(SweepTest, FreesFilesWithoutARowAfterBothWaits) {
  const Paths strays{"metadata/00001-lost.metadata.json", "data/" + std::string(300, 'x'), "data/../up"};
  for (const std::string& path : strays) leave_without_row(path);
  pass(3 * day_ms);
  EXPECT_EQ(sweep(job()).counts["pendingFiles"], 3);
  pass(day_ms + minute_ms);
  EXPECT_EQ(sweep(job()).counts["freedFiles"], 3);
  EXPECT_THAT(disk.list(table.folder()), ElementsAre("metadata"));
  EXPECT_THAT(on_disk(), ElementsAre(table.metadata_path));
  EXPECT_EQ(rows(), on_disk());
}

TEST_F(SweepTest, KeepsAFileWithoutARowThatTheTableMayNeed) {
  write({.add = {"data/city=bergen/a.parquet", "data/rowless"}});
  execute("DELETE FROM objects WHERE path = 'data/rowless'");
  // As a file system that ignores case would list it.
  std::filesystem::rename(disk_folder() + "/data/city=bergen", disk_folder() + "/data/city=Bergen");
  const auto files = on_disk();
  pass(30 * day_ms);
  sweep_fully();
  EXPECT_EQ(on_disk(), files);
}

TEST_F(SweepTest, RemovesEmptiedFoldersWhichCanThenBeUsedAgain) {
  write({.add = {"data/day=2/a"}});
  upload("data/day=1/hour=1/a");
  upload("data/day=2/hour=1/a");
  sweep_fully();
  EXPECT_THAT(disk.list(table.folder() + "/data"), ElementsAre("day=2"));
  EXPECT_THAT(disk.list(table.folder() + "/data/day=2"), ElementsAre("a"));
  upload("data/day=1/hour=1/b");
  EXPECT_TRUE(readable("data/day=1/hour=1/b"));
}

TEST_F(SweepTest, GetsThroughMoreRowsThanOnePage) {
  execute(
      fmt::format("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500) INSERT INTO objects "
                  "SELECT '{}', 'data/' || i, 'deleted', 'upload', 0, NULL, 0, '', 1, '', '', '' FROM n",
                  table.id));
  EXPECT_EQ(sweep(job()).counts["markedFiles"], 2500);
  EXPECT_EQ(marked().size(), 2500);
}

TEST(PathFilterTest, HoldsAllThatWasAddedAcrossItsMerges) {
  PathFilter filter;
  for (int i = 0; i < 150'000; ++i) filter.add(std::to_string(i % 100'000));
  int held = 0;
  for (int i = 0; i < 101'000; ++i) held += filter.may_hold(std::to_string(i)) == (i < 100'000) ? 1 : 0;
  EXPECT_EQ(held, 101'000);
}

}  // namespace
}  // namespace nilas::maintenance
