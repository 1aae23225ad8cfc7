// Ends or fails one operation at each of its I/O steps. CRASH_STRIDE=N takes every Nth point alone.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/log.h"
#include "catalog/records.h"
#include "trial.h"

namespace nilas::crash {
namespace {

using Operations = std::vector<Operation>;

struct Scenario {
  std::string name;
  /// Done once. The server is then killed.
  Operations earlier;
  /// Done again for each point.
  Operations lead_in;
  Operation operation;
};

void PrintTo(const Scenario& scenario, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << scenario.name;
}

Operations operator+(Operations first, const Operations& second) {
  first.append_range(second);
  return first;
}

Operation with_one_retry(Operation operation) {
  operation.run = [once = operation.run](Machine& machine) {
    try {
      once(machine);
    } catch (const Error&) {
      once(machine);
    }
  };
  return operation;
}

std::vector<Scenario> object_store_scenarios() {
  const std::string long_name(300, 'n');
  const Operations files{publish_bare("a/small", small_file, 'a'), publish_bare("a/b/large", large_file, 'b')};
  Operations filling;
  for (char name = 'c'; name < 'o'; ++name) filling.push_back(publish_bare({'f', '/', name}, small_file, name));
  const Operations settled = files + Operations{settle_journal()};
  return {
      {"PublishSmall", {}, {}, publish_bare("x/y/z", small_file, 'z')},
      {"PublishLarge", {}, {}, publish_bare("x/y/z", large_file, 'z')},
      {"PublishEscaped", {}, files, publish_bare(long_name, large_file, 'z')},
      {"PublishLargeAfterSmall", {}, {publish_bare("x/y", small_file, 'y')}, publish_bare("x/z", large_file, 'z')},
      {"ReplaceSmallByLarge", {}, files, publish_bare("a/small", large_file, 'z')},
      {"ReplaceLargeBySmall", {}, files, publish_bare("a/b/large", small_file, 'z')},
      {"CopyLarge", {}, files, copy_bare("a/b/large", "c/copy")},
      {"RemoveJournaled", {}, files, remove_bare("a/small")},
      {"RemoveSettled", settled, {}, remove_bare("a/small")},
      {"RemoveMany", {}, files, remove_many_bare({"a/small", "a/b/large"})},
      {"RemoveAgain", settled, {}, with_one_retry(remove_bare("a/small"))},
      {"RemoveManyAgain", settled, {}, with_one_retry(remove_many_bare({"a/small", "a/b/large"}))},
      {"RemoveFolder", {}, files, remove_bare_folder({"a/small", "a/b/large"})},
      {"RetireJournalHalf", {}, filling, retire_journal_half()},
      {"SettleJournal", {}, filling, settle_journal()},
      {"WriteOverJournalHalf", {}, filling + Operations{retire_journal_half()} + filling, publish_bare("f/c", 9, 'z')}};
}

std::vector<Scenario> catalog_scenarios() {
  const Operations tables{create("buoys"), create("tides"), append("tides", 1), append("tides", 2), append("tides", 3)};
  const Operations upload{begin_upload("tides", "loose/u"), put_part("tides", "loose/u", large_file)};
  const Operations history = tables + Operations{put("tides", "loose/p", small_file), compact("tides")};
  const Operations warehouse{create_warehouse(), create_by_version("piers")};
  const Operations outside{put_outside_tables("a/b", small_file), put_outside_tables("a/b", large_file)};
  const Operations backed_up = tables + Operations{back_up()};
  const Operation unsynced_write{"refresh records",
                                 [](Machine& machine) { catalog::refresh_all_records(machine.server().catalog); }};
  return {{"PutSmall", tables, {}, put("tides", "loose/a/b", small_file)},
          {"PutLarge", tables, {}, put("tides", "loose/a/b", large_file)},
          {"BeginUpload", tables, {}, upload[0]},
          {"PutPart", tables, upload, put_part("tides", "loose/u", small_file)},
          {"CompleteLargeUpload", tables, upload, complete_upload("tides", "loose/u")},
          {"CompleteSmallUpload",
           tables,
           {upload[0], put_part("tides", "loose/u", 9)},
           complete_upload("tides", "loose/u")},
          {"AbortUpload", tables, upload, abort_upload("tides", "loose/u")},
          {"Create", {}, {}, create("tides")},
          {"Append", tables, {}, append("tides", 4)},
          {"MultiTableCommit", tables, {}, mark({"buoys", "tides"}, "spring")},
          {"Rename", tables, {}, rename("tides", "_old")},
          {"Drop", tables, {}, drop("tides")},
          {"Restore", tables, {drop("tides")}, restore("tides")},
          {"Free", tables, {drop("tides")}, free_table("tides")},
          {"FirstVersion", {create_warehouse()}, {}, create_by_version("piers")},
          {"NextVersion", warehouse, {}, mark_by_version("piers", "neap")},
          {"AppendInWarehouse", warehouse, {}, append("piers", 1)},
          {"ReplaceOutsideTables", warehouse, {outside[0]}, outside[1]},
          {"FreeOutsideTables", warehouse + outside, {}, free_replaced_files()},
          {"Compact", tables, {}, compact("tides")},
          {"Expire", history, {}, expire("tides")},
          {"Sweep", history + Operations{expire("tides")}, {}, sweep("tides", {"loose/p"})},
          {"SettleBesideUnsyncedRows", tables, {append("tides", 4), unsynced_write}, settle_journal()},
          {"Restart", tables, {append("tides", 4)}, restart()},
          {"FirstBackup", {create("tides"), append("tides", 1)}, {}, back_up()},
          {"NextBackup", backed_up + Operations{compact("tides"), expire("tides"), sweep("tides", {})}, {}, back_up()},
          {"RestoreBackup", {create("tides"), append("tides", 1), back_up()}, {}, restore_backup()}};
}

/// Tries every way for one operation to end badly.
class EveryStep : public testing::Test {
 public:
  static void SetUpTestSuite() { log::configure(log::Level::off, log::Format::logfmt); }

  static void TearDownTestSuite() { fmt::println("{} points so far", all_points_); }

  void TearDown() override {
    fmt::println("{:<28}{:>6} power cuts{:>6} kills{:>6} faults", name, cuts_, kills_, faults_);
    all_points_ += cuts_ + kills_ + faults_;
  }

 protected:
  void explore(const Moment& from, const Operations& lead_in, const Operation& operation) {
    std::vector<Moment> moments;
    after(from, lead_in, [&](Trial& trial) { moments = trial.perform(operation); });
    for (std::size_t step = 0; step < moments.size(); ++step) crash_at(moments[step], step + 1 == moments.size());
    for (const Failure& failure : failures) {
      // The few that matter most are never left out.
      const int stride = failure.fault == Fault::lost_sync ? 1 : stride_;
      int step = static_cast<int>(random_() % stride);
      for (; fail_at(from, lead_in, operation, failure, step); step += stride) ++faults_;
    }
  }

  static void after(const Moment& from, const Operations& operations, const std::function<void(Trial&)>& then) {
    Trial trial(from);
    for (const Operation& each : operations) trial.perform(each);
    then(trial);
  }

  static Moment outcome_of(const Moment& from, const Operations& operations) {
    Moment moment;
    after(from, operations, [&](Trial& trial) { moment = trial.now(); });
    return moment;
  }

  std::string name;
  std::mt19937 random_{7};

 private:
  /// The server must go on working, and lose nothing of either time at the next power cut.
  static void go_on(Trial& trial, Moment& last) {
    trial.perform(create("later"));
    last = trial.now();
  }

  static void expect_after_cut(const Moment& moment) { Trial({moment.image.cut(), moment.allowed}).check(); }

  void crash_at(const Moment& moment, bool is_last) {
    if (!is_last && random_() % stride_ != 0) return;
    for (const Image& image : {moment.image.cut(), moment.image.cut(random_), moment.image.cut(random_)}) {
      if (!tried_.insert(image.fingerprint() + moment.allowed.size()).second) continue;
      Trial({image, moment.allowed}).check();
      ++cuts_;
    }
    Moment shown;
    Moment last;
    after(moment, {}, [&](Trial& trial) {
      trial.check();
      shown = trial.now();
      go_on(trial, last);
    });
    // A reader may have seen a change that the killed process never synced.
    expect_after_cut(shown);
    expect_after_cut(last);
    ++kills_;
  }

  static bool fail_at(const Moment& from, const Operations& lead_in, const Operation& operation, const Failure& failure,
                      int step) {
    Moment at_once;
    Moment last;
    bool struck = false;
    try {
      after(from, lead_in, [&](Trial& trial) {
        struck = trial.perform(operation, failure, step);
        at_once = trial.now();
        trial.check();
        go_on(trial, last);
      });
      expect_after_cut(at_once);
      expect_after_cut(last);
    } catch (const Error& error) {
      refuse("After {} at step {}: {}", failure.name, step, error.what());
    }
    return struck;
  }

  static inline int all_points_ = 0;
  int stride_ = setting("CRASH_STRIDE", 1);
  std::set<std::size_t> tried_;
  int cuts_ = 0;
  int kills_ = 0;
  int faults_ = 0;
};

class EveryStepOf : public EveryStep, public testing::WithParamInterface<Scenario> {};

TEST_P(EveryStepOf, LosesNothing) {
  const Scenario& scenario = GetParam();
  name = scenario.name;
  explore(outcome_of({}, Operations{start()} + scenario.earlier), Operations{start()} + scenario.lead_in,
          scenario.operation);
}

INSTANTIATE_TEST_SUITE_P(ObjectStore, EveryStepOf, testing::ValuesIn(object_store_scenarios()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Catalog, EveryStepOf, testing::ValuesIn(catalog_scenarios()),
                         testing::PrintToStringParamName());

TEST_F(EveryStep, OfTheFirstStartLosesNothing) {
  name = "FirstStart";
  explore({}, {}, start());
}

TEST_F(EveryStep, OfRecoveryLosesNothing) {
  name = "Recovery";
  std::vector<Moment> moments;
  after({}, {create("tides"), append("tides", 1), publish_bare("gone", 9, 'g'), remove_bare("gone")},
        [&](Trial& trial) { moments = trial.perform(append("tides", 2)); });
  for (std::size_t third = 1; third <= 3; ++third) {
    const Moment& moment = moments[(moments.size() - 1) * third / 3];
    for (const Image& image : {moment.image, moment.image.cut(random_)}) explore({image, moment.allowed}, {}, start());
  }
}

}  // namespace
}  // namespace nilas::crash
