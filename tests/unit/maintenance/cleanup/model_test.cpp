#include <random>

#include <fmt/format.h>

#include "catalog/lifecycle.h"
#include "catalog/register.h"
#include "maintenance/cleanup/table_rig.h"
#include "maintenance/expiry/expire.h"
#include "maintenance/sweep/reclaim.h"
#include "maintenance/sweep/sweep.h"

namespace nilas::maintenance {
namespace {

constexpr int rounds = 25;

/// Clients do random things, between jobs and at every step within them, and jobs crash at random.
class HistoryModelTest : public TableRig, public testing::WithParamInterface<int> {
 protected:
  void client_acts() {
    try {
      act();
    } catch (const Error& error) {
      // The one thing that a client may be refused is a file that has been freed.
      EXPECT_THAT(error.what(),
                  testing::AnyOf(testing::HasSubstr("does not exist"), testing::HasSubstr("written before")));
    }
    metadata_files_.push_back(entry().metadata_location());
    tags_.clear();
    for (const auto& [name, ref] : metadata().refs) tags_[name] = ref.snapshot_id;
  }

  void job_runs() {
    Job run = job();
    run.requested = below(3) > 0;
    run.settings.max_snapshot_age_ms = 0;
    run.settings.min_snapshots = 1 + below(3);
    run.progress = [&](std::string_view, std::int64_t, std::int64_t) {
      if (below(3) == 0) client_acts();
    };
    scripted.before = [&](std::string_view, const std::string&) {
      if (below(80) == 0) fail(ErrorKind::internal, "crash");
      if (below(12) == 0) client_acts();
    };
    try {
      const int kind = below(6);
      (kind == 0 ? reclaim : kind < 3 ? expire_snapshots : sweep)(run);
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "crash");
    }
    scripted.before = [](auto, const auto&) {};
  }

  void check() {
    expect_intact();
    const iceberg::TableMetadata now = metadata();
    for (const auto& [name, id] : tags_) EXPECT_EQ(now.refs.at(name).snapshot_id, id) << name;
    for (const iceberg::SnapshotPtr& snapshot : now.snapshots)
      EXPECT_EQ(files_of(snapshot->id), model_.at(snapshot->id));
  }

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

 private:
  template <typename Items>
  auto any_of(const Items& items) {
    return *std::next(items.begin(), below(items.size()));
  }

  std::string new_file() { return files_.emplace_back(fmt::format("data/part={}/{}", below(3), files_.size())); }

  void write_snapshot(const std::string& branch, const std::string& file) {
    const iceberg::TableMetadata now = metadata();
    const auto ref = now.refs.find(now.refs.contains(branch) ? branch : "main");
    std::set<std::string> live = ref == now.refs.end() ? std::set<std::string>{} : model_.at(ref->second.snapshot_id);
    if (live.contains(file)) return;
    Write change{.add = {file}, .branch = branch};
    while (!live.empty() && below(2) == 0) live.erase(change.remove.emplace_back(any_of(live)));
    live.insert(file);
    model_[write(change)] = live;
  }

  void act() {
    const Ids ids = snapshot_ids();
    switch (ids.empty() ? 0 : below(12)) {
      case 0:
      case 1: write_snapshot("main", new_file()); break;
      case 2: write_snapshot(below(2) == 0 ? "trial" : "", new_file()); break;
      case 3:
      case 4: write_snapshot("main", any_of(files_)); break;
      case 5: upload(below(2) == 0 ? new_file() : any_of(files_)); break;
      case 6: client_delete(any_of(rows())); break;
      case 7: set_ref("audited", any_of(ids)); break;
      case 8: set_ref("main", any_of(ids), iceberg::RefKind::branch); break;
      case 9: commit({iceberg::RemoveSnapshotRef{below(2) == 0 ? "trial" : "audited"}}); break;
      case 10: catalog::register_entry(rival, {}, entry(), space, "levels", any_of(metadata_files_)); break;
      default: catalog::restore_entry(rival, {}, catalog::drop_entry(rival, {}, entry()), space, "levels");
    }
  }

  std::mt19937 random_{static_cast<std::uint32_t>(GetParam())};
  Paths files_;
  Paths metadata_files_;
  std::map<std::string, std::int64_t> tags_;
  /// The files of every snapshot that was ever committed.
  std::map<std::int64_t, std::set<std::string>> model_;
};

TEST_P(HistoryModelTest, NoRetainedSnapshotEverLosesAFileAndNothingElseStays) {
  SCOPED_TRACE(fmt::format("seed {}", GetParam()));
  set_property("write.metadata.previous-versions-max", "3");
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    client_acts();
    pass(below(3) * day_ms);
    job_runs();
    check();
  }
  pass(3 * day_ms);
  reclaim(job());
  check();
  EXPECT_EQ(on_disk(), referenced());
  EXPECT_EQ(rows(), referenced());
}

INSTANTIATE_TEST_SUITE_P(Seeds, HistoryModelTest, testing::Range(0, 8));

}  // namespace
}  // namespace nilas::maintenance
