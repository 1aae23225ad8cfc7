#include "maintenance/expiry/retention.h"

#include <gmock/gmock.h>

namespace nilas::maintenance {
namespace {

using iceberg::RefKind;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::int64_t today_ms = 20'000 * day_ms;

class RetentionTest : public testing::Test {
 protected:
  /// Ids count up from 1. By default the parent is the snapshot before, and main moves to the new one.
  void add(std::int64_t days_old, StringMap summary = {}, const std::string& branch = "main", std::int64_t parent = 0) {
    const std::int64_t id = std::ssize(table.snapshots) + 1;
    const std::int64_t time_ms = today_ms - (days_old * day_ms);
    summary["operation"] = "append";
    table.snapshots.push_back(iceberg::parse_snapshot(json::object{{"snapshot-id", id},
                                                                   {"parent-snapshot-id", parent ? parent : id - 1},
                                                                   {"timestamp-ms", time_ms},
                                                                   {"manifest-list", "list"},
                                                                   {"summary", to_json(summary)}}));
    if (!branch.empty()) table.refs[branch].snapshot_id = id;
    if (branch == "main") table.snapshot_log.push_back({time_ms, id});
  }

  void add_each(std::initializer_list<std::int64_t> ages) {
    for (const std::int64_t days_old : ages) add(days_old);
  }

  ExpiryPlan plan(std::int64_t superseded_ms = 0) {
    Retention retention = retention_of(table.properties, settings);
    retention.superseded_ms = superseded_ms;
    return plan_expiry(table, retention, today_ms, marks);
  }

  iceberg::TableMetadata table;
  TableSettings settings;
  MarkReader marks;
};

TEST_F(RetentionTest, ExpiresWhatIsOlderThanFiveDaysAndSaysWhenMoreIsDue) {
  add_each({9, 6, 4, 1});
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2));
  EXPECT_EQ(plan().next_due_ms, today_ms + day_ms);
}

TEST_F(RetentionTest, KeepsTheHeadForever) {
  add_each({900, 800});
  table.properties["history.expire.max-ref-age-ms"] = "1";
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
  EXPECT_THAT(plan().refs, IsEmpty());
  EXPECT_EQ(plan().next_due_ms, forever_ms);
}

TEST_F(RetentionTest, ABranchComesBeforeThePropertiesAndTheyBeforeTheSettings) {
  add_each({50, 40, 30, 20, 10});
  settings.min_snapshots = 2;
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2, 3));
  table.properties["history.expire.min-snapshots-to-keep"] = "3";
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2));
  table.refs["main"].min_snapshots_to_keep = 1;
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2, 3, 4));
  table.properties["history.expire.max-snapshot-age-ms"] = std::to_string(45 * day_ms);
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
  table.refs["main"].max_snapshot_age_ms = 25 * day_ms;
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2, 3));
}

TEST_F(RetentionTest, PassesOverPropertiesThatMakeNoSense) {
  add_each({9, 2, 1});
  table.refs["audited"] = {.snapshot_id = 2, .kind = RefKind::tag};
  table.properties = {{"history.expire.min-snapshots-to-keep", "-1"},
                      {"history.expire.max-snapshot-age-ms", "-1"},
                      {"history.expire.max-ref-age-ms", "0"}};
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
  EXPECT_THAT(plan().refs, IsEmpty());
  table.properties["history.expire.max-snapshot-age-ms"] = std::to_string(forever_ms);
  EXPECT_THAT(plan().snapshot_ids, IsEmpty());
}

TEST_F(RetentionTest, ATagKeepsItsSnapshotAloneUntilItIsTooOld) {
  add_each({30, 20, 10, 1});
  table.refs["quarter"] = {.snapshot_id = 2, .kind = RefKind::tag, .max_ref_age_ms = 21 * day_ms};
  table.properties["history.expire.max-ref-age-ms"] = std::to_string(15 * day_ms);
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 3));
  EXPECT_EQ(plan().next_due_ms, today_ms + day_ms);
  table.refs["quarter"].max_ref_age_ms.reset();
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2, 3));
  EXPECT_THAT(plan().refs, ElementsAre("quarter"));
}

TEST_F(RetentionTest, ABranchKeepsWhatMainWouldLetGo) {
  add_each({30, 20});
  add(19, {}, "trial");
  add(1, {}, "main", 2);
  table.refs["trial"].min_snapshots_to_keep = 2;
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
  table.refs["trial"].max_ref_age_ms = day_ms;
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2, 3));
}

TEST_F(RetentionTest, SnapshotsThatWereRolledBackGoByTheirAge) {
  add_each({9, 8, 2});
  table.refs["main"].snapshot_id = 1;
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(2));
}

TEST_F(RetentionTest, AnOldHeadStaysForAWhileAfterItIsSuperseded) {
  add_each({40, 30, 0});
  EXPECT_THAT(plan(day_ms).snapshot_ids, ElementsAre(1));
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2));
}

TEST_F(RetentionTest, OneWrongClockNeitherBreaksNorFreezesTheHistory) {
  add_each({-900, 9, 2, 900, 0});
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(2));
}

TEST_F(RetentionTest, ParentsThatFormARingDoNotHangIt) {
  add(9, {}, "main", 2);
  add(9);
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
}

TEST_F(RetentionTest, AStagedSnapshotHasAWeekAndKeepsTheWayBackToItsBase) {
  add_each({30, 20});
  add(6, {{"wap.id", "load-7"}}, "");
  add(6, {}, "main", 2);
  add(1);
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
  EXPECT_THAT(plan().notes, Contains(HasSubstr("staged snapshot 3 is kept")));
  add(0, {{"published-wap-id", "load-7"}});
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2, 3, 4));
}

TEST_F(RetentionTest, AStagedSnapshotThatNobodyPublishesExpiresWithANote) {
  add(9);
  add(8, {{"wap.id", "load-7"}}, "");
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(2));
  EXPECT_THAT(plan().notes, ElementsAre(HasSubstr("not published in time")));
}

class StreamingTest : public RetentionTest, public testing::WithParamInterface<std::pair<StringMap, StringMap>> {};

TEST_P(StreamingTest, KeepsTheChainBackToEachWritersNewestSnapshot) {
  const auto& [one, other] = GetParam();
  settings.max_snapshot_age_ms = hour_ms;
  add(6, one);
  add(5, one);
  add(4, other);
  add(3);
  add(2, other);
  add(1);
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1));
  EXPECT_THAT(plan().notes, Contains(HasSubstr("can find its last commit")));
  EXPECT_EQ(plan().next_due_ms, today_ms + (2 * day_ms));
}

TEST_P(StreamingTest, AWriterOnABranchIsFoundThere) {
  add(30);
  add(6, GetParam().first, "feed");
  add(6, {}, "feed");
  add(6, {}, "feed");
  EXPECT_THAT(plan().snapshot_ids, IsEmpty());
}

TEST_P(StreamingTest, ASilentWriterStopsCountingAndANoteSaysSo) {
  add(8, GetParam().first);
  add_each({6, 1});
  EXPECT_THAT(plan().snapshot_ids, ElementsAre(1, 2));
  EXPECT_THAT(plan().notes, ElementsAre(HasSubstr("has been silent since")));
  table.properties[std::string(writer_silence_property)] = std::to_string(9 * day_ms);
  EXPECT_THAT(plan().snapshot_ids, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(
    Writers, StreamingTest,
    testing::Values(std::pair<StringMap, StringMap>{{{"flink.job-id", "a"}}, {{"flink.job-id", "b"}}},
                    std::pair<StringMap, StringMap>{{{"flink.job-id", "a"}, {"flink.operator-id", "1"}},
                                                    {{"flink.job-id", "a"}, {"flink.operator-id", "2"}}},
                    std::pair<StringMap, StringMap>{{{"spark.sql.streaming.queryId", "a"}},
                                                    {{"spark.sql.streaming.queryId", "b"}}},
                    std::pair<StringMap, StringMap>{{{"kafka.connect.offsets.control.a", "{}"}},
                                                    {{"kafka.connect.offsets.control.b", "{}"}}}));

}  // namespace
}  // namespace nilas::maintenance
