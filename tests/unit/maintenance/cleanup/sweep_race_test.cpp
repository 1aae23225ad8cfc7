#include <thread>

#include <fmt/format.h>

#include "catalog/lifecycle.h"
#include "catalog/objects.h"
#include "catalog/register.h"
#include "maintenance/cleanup/table_rig.h"
#include "maintenance/sweep/sweep.h"

namespace nilas::maintenance {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Snapshot 1 has expired, and its files and the upload data/slow are due to be freed by the next sweep.
class SweepRaceTest : public TableRig {
 protected:
  SweepRaceTest() {
    write({.add = {"data/old"}});
    old_metadata = entry().metadata_location();
    write({.add = {"data/kept"}, .remove = {"data/old"}});
    remove_snapshots({1});
    upload("data/slow");
    pass(3 * day_ms);
    sweep(job());
    pass(day_ms);
  }

  /// Sweeps, and runs `action` when the proof is made and the rows have been read.
  Outcome sweep_after_proof(const std::function<void()>& action) {
    Job racing = job();
    racing.progress = [&, done = false](std::string_view step, std::int64_t, std::int64_t) mutable {
      if (step == "Checking files" && !std::exchange(done, true)) action();
    };
    return sweep(racing);
  }

  /// Runs `action` later still: when the sweep has looked at the pointer for the last time before it condemns.
  Outcome sweep_after_last_look(const std::function<void()>& action) {
    return sweep_after_proof([&] { scripted.once("open", fmt::format("list-{}", write({})), action); });
  }

  void register_old() { catalog::register_entry(rival, {}, entry(), space, "levels", old_metadata); }

  std::string old_metadata;
};

TEST_F(SweepRaceTest, WithNoRaceAllOfThemGo) {
  EXPECT_EQ(sweep_after_last_look([] {}).counts["freedFiles"], 4);
  EXPECT_FALSE(readable("data/slow") || readable("data/old"));
  expect_intact();
}

TEST_F(SweepRaceTest, ASlowWritersCommitTakesTheMarkOff) {
  write({.add = {"data/slow"}});
  write({.remove = {"data/slow"}});
  remove_snapshots({3});
  sweep(job());
  EXPECT_TRUE(readable("data/slow")) << "Its readers have a whole day again";
}

TEST_F(SweepRaceTest, ACommitBetweenProofAndCondemnKeepsItsFile) {
  sweep_after_last_look([&] { write({.add = {"data/slow"}}); });
  EXPECT_TRUE(readable("data/slow"));
  EXPECT_FALSE(readable("data/old"));
  expect_intact();
}

TEST_F(SweepRaceTest, ThePointerAloneSavesAFileWhoseRowTheCommitDoesNotTouch) {
  sweep_after_last_look([&] { write({.add = {"file://" + disk_folder() + "/data/slow"}}); });
  EXPECT_TRUE(readable("data/slow"));
}

TEST_F(SweepRaceTest, ARegisterOfOlderMetadataBetweenProofAndCondemnKeepsItsFiles) {
  sweep_after_last_look([&] { register_old(); });
  EXPECT_THAT(files_of(1), ElementsAre("data/old"));
  expect_intact();
}

TEST_F(SweepRaceTest, ARepeatedUploadBetweenProofAndCondemnStartsItsTimeAgain) {
  sweep_after_last_look([&] { upload("data/slow"); });
  pass(2 * day_ms);
  sweep(job());
  EXPECT_THAT(rows("path = 'data/slow' AND state = 'live' AND marked_ms IS NULL"), ElementsAre("data/slow"));
}

TEST_F(SweepRaceTest, OnceCondemnedAFileCanBeNeitherCommittedNorRegisteredNorWritten) {
  const auto late = prepare({.add = {"data/slow"}});
  scripted.once("remove", "", [&] {
    EXPECT_THAT([&] { commit(late); }, refused(ErrorKind::invalid, "data/slow does not exist"));
    EXPECT_THAT([&] { register_old(); }, refused(ErrorKind::invalid, "list-1.avro does not exist"));
    EXPECT_THAT([&] { upload("data/slow"); }, refused(ErrorKind::already_exists, "data/slow"));
  });
  EXPECT_EQ(sweep(job()).counts["freedFiles"], 4);
  EXPECT_THAT(snapshot_ids(), ElementsAre(2));
  expect_intact();
}

TEST_F(SweepRaceTest, ACommitThatWasCheckedBeforeTheCondemnIsRefusedAtItsSwap) {
  server = &catalog;
  const auto late = prepare({.add = {"data/slow"}});
  scripted.once("publish", ".metadata.json", [&] { sweep({.catalog = rival, .table = entry(), .requested = true}); });
  EXPECT_THAT([&] { commit(late); }, refused(ErrorKind::invalid, "data/slow does not exist"));
  expect_intact();
}

TEST_F(SweepRaceTest, ACommitCannotTrustAParentThatExpiresAndIsSweptUnderIt) {
  server = &catalog;
  write({.remove = {"data/kept"}, .branch = ""});
  const auto child = prepare({.branch = "trial"});
  scripted.once("publish", ".metadata.json", [&] {
    server = &rival;
    set_ref("main", 3, iceberg::RefKind::branch);
    remove_snapshots({2});
    sweep({.catalog = rival, .table = entry(), .bucket = {.non_current_ms = 0}, .requested = true});
  });
  EXPECT_THAT([&] { commit(child); }, refused(ErrorKind::invalid, "does not exist"));
  expect_intact();
}

TEST_F(SweepRaceTest, ARollbackDuringTheSweepFindsItsFiles) {
  write({.remove = {"data/kept"}});
  sweep_after_last_look([&] { set_ref("main", 2, iceberg::RefKind::branch); });
  EXPECT_TRUE(readable("data/kept"));
  expect_intact();
}

TEST_F(SweepRaceTest, ADropStopsItAndTheTableIsRestoredWhole) {
  EXPECT_THAT([&] { sweep_after_last_look([&] { catalog::drop_entry(rival, {}, entry()); }); },
              refused(ErrorKind::no_such_table, "levels"));
  catalog::restore_entry(rival, {}, entry(), space, "levels");
  EXPECT_TRUE(readable("data/slow") && readable("data/old"));
  expect_intact();
}

TEST_F(SweepRaceTest, AnUnregisteredTableIsNotSwept) {
  EXPECT_THAT([&] { sweep_after_last_look([&] { catalog::unregister_entry(rival, {}, entry()); }); },
              refused(ErrorKind::no_such_table, "levels"));
  EXPECT_TRUE(readable("data/old"));
}

TEST_F(SweepRaceTest, GcEnabledFalseStopsOneThatIsUnderWay) {
  EXPECT_THAT([&] { sweep_after_last_look([&] { set_property("gc.enabled", "false"); }); },
              refused(ErrorKind::invalid, "gc.enabled"));
  EXPECT_TRUE(readable("data/old"));
}

TEST_F(SweepRaceTest, TheStopTokenEndsIt) {
  std::stop_source source;
  Job stopped = job();
  stopped.stop = source.get_token();
  scripted.once("open", "list-2", [&] { source.request_stop(); });
  EXPECT_THAT([&] { sweep(stopped); }, refused(ErrorKind::overloaded, "stopped"));
  EXPECT_TRUE(readable("data/old"));
}

TEST_F(SweepRaceTest, ItExtendsItsProofAndReadsNoManifestTwice) {
  std::map<std::string, int> reads;
  int commits = 0;
  scripted.before = [&](std::string_view operation, const std::string& path) {
    if (operation != "open" || !path.ends_with(".avro")) return;
    EXPECT_EQ(++reads[path], 1) << path;
    if (path.contains("list-") && ++commits <= 10) write({.add = {fmt::format("data/{}", commits)}});
  };
  EXPECT_EQ(sweep(job()).counts["freedFiles"], 4);
  EXPECT_EQ(commits, 11);
  expect_intact();
}

TEST_F(SweepRaceTest, ItFinishesBesideAWriterThatNeverPauses) {
  server = &catalog;
  for (int i = 0; i < 60; ++i) {
    upload(fmt::format("data/busy/aborted-{}", i));
    client_delete(fmt::format("data/busy/aborted-{}", i));
  }
  {
    const std::jthread writer([&](const std::stop_token& stop) {
      for (int i = 0; !stop.stop_requested(); ++i) write({.add = {fmt::format("data/busy/{}", i)}});
    });
    sweep(job());
    execute("UPDATE objects SET marked_ms = 0 WHERE marked_ms IS NOT NULL");
    sweep(job());
  }
  EXPECT_THAT(rows("state = 'deleted'"), IsEmpty());
  expect_intact();
}

TEST_F(SweepRaceTest, FoldersArePrunedWithoutFailingAnUploadIntoThem) {
  const auto churn = [&](const std::string& path) {
    for (int i = 0; i < 100; ++i) {
      const auto object = disk.stage();
      EXPECT_NO_THROW(object->publish(table.key(path)));
      EXPECT_NO_THROW(disk.remove_many(table.folder(), {&path, 1}));
    }
  };
  const std::jthread other(churn, "churn/day=1/a");
  churn("churn/day=1/hour=2/b");
}

class SweepCrashTest : public SweepRaceTest, public testing::WithParamInterface<int> {};

// Three manifests are read, four files are removed, their rows go, and the folder is walked.
TEST_P(SweepCrashTest, ACrashAtAnyStepLosesNothingAndTheNextSweepFinishes) {
  catalog::load(catalog, entry());
  int step = 0;
  scripted.before = [&](std::string_view, const std::string&) {
    if (step++ == GetParam()) fail(ErrorKind::internal, "crash");
  };
  EXPECT_THAT([&] { sweep(job()); }, refused(ErrorKind::internal, "crash"));
  expect_intact();
  for (const std::string& path : rows()) readable(path);
  sweep(job());
  EXPECT_EQ(rows(), on_disk());
  EXPECT_THAT(rows("marked_ms IS NOT NULL OR state <> 'live'"), IsEmpty());
  expect_intact();
}

INSTANTIATE_TEST_SUITE_P(Steps, SweepCrashTest, testing::Range(0, 9));

}  // namespace
}  // namespace nilas::maintenance
