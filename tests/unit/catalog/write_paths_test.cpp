#include <array>
#include <future>
#include <thread>

#include "catalog/commit.h"
#include "catalog/create.h"
#include "catalog/entry_rows.h"
#include "catalog/hooked_store.h"
#include "catalog/lifecycle.h"
#include "catalog/objects.h"
#include "catalog/records.h"
#include "storage/local_object_store.h"
#include "storage/sqlite_store.h"
#include "support/errors.h"
#include "support/scratch_folder.h"

namespace nilas::catalog {
namespace {

using enum HookedStore::Moment;
using testing::IsEmpty;
using testing::SizeIs;

void fill_disk() {
  fail(ErrorKind::disk_full, "The disk is full");
}

/// Two catalogs on one store stand for two servers. Only the writes of the first have hooks.
class WritePaths : public testing::Test {
 protected:
  Entry create(const std::string& name) {
    const json::value request = parse_json(R"({"schema":{"type":"struct","fields":[]}})", "A table");
    return create_table(catalog_, {}, space_, name, iceberg::parse_table_definition(request)).entry;
  }

  static TableChange setting(const Entry& table, const std::string& property) {
    return {.table = table, .updates = {iceberg::SetProperties{{{"set." + property, ""}}}}};
  }

  /// What `setting` has set, as a server with nothing cached reads it.
  std::string settings(const Entry& table) {
    Catalog fresh{.store = store_, .objects = disk_};
    const Loaded loaded = load(fresh, find_entry_by_id(fresh, table.id).value_or(Entry{}));
    std::string names;
    for (const auto& [name, value] : loaded.metadata->table().properties) {
      if (name.starts_with("set.")) names += name.substr(4);
    }
    return names;
  }

  std::vector<std::string> files(const Entry& table, const std::string& folder) {
    return disk_.list(table.folder() + '/' + folder);
  }

  void put(Catalog& catalog, std::string_view bytes) {
    storage::ContentWriter writer(catalog.objects);
    writer.append(bytes);
    put_object(catalog, {table_, "data/a"}, std::move(writer).finish(), {});
  }

  std::optional<std::string> stored() {
    if (!find_object(other_, table_, "data/a")) return std::nullopt;
    return read_own_file(other_, table_, table_.location() + "/data/a", 100);
  }

  /// Holds up one commit while `changes` queue behind it, in order.
  std::vector<std::future<Loaded>> commit_as_batch(const std::vector<TableChange>& changes) {
    std::vector<std::future<Loaded>> replies;
    hooked_.once(before_publish, [&] {
      for (const TableChange& change : changes) {
        replies.push_back(std::async(std::launch::async, [&] { return commit_table(catalog_, {}, change); }));
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
      }
    });
    commit_table(catalog_, {}, setting(table_, "a"));
    for (const std::future<Loaded>& reply : replies) reply.wait();
    return replies;
  }

  ScratchFolder scratch_;
  storage::SqliteStore store_{scratch_ / "catalog.db"};
  storage::LocalObjectStore disk_{scratch_ / "storage"};
  HookedStore hooked_{disk_};
  Catalog catalog_{.store = store_, .objects = hooked_};
  Catalog other_{.store = store_, .objects = disk_};
  Namespace space_ = create_namespace(catalog_, {}, create_bucket(catalog_, {}, "lake"), {"sales"}, {});
  Entry table_ = create("orders");
};

TEST_F(WritePaths, ALostSwapIsAppliedAgainOnTheWinnerAndLeavesNoFile) {
  hooked_.once(after_publish, [&] { commit_table(other_, {}, setting(table_, "b")); });
  const Loaded reply = commit_table(catalog_, {}, setting(table_, "a"));
  EXPECT_EQ(settings(table_), "ab");
  EXPECT_THAT(reply.entry.metadata_path, testing::StartsWith("metadata/00002-"));
  EXPECT_THAT(files(table_, "metadata"), SizeIs(3));
}

TEST_F(WritePaths, ALostSwapChecksItsRequirementsAgain) {
  const json::value updates = parse_json(
      R"([{"action":"add-schema","schema":{"type":"struct","fields":[{"id":1,"name":"a","type":"int","required":false}]}}])",
      "Updates");
  hooked_.once(after_publish, [&] {
    commit_table(other_, {}, {.table = table_, .updates = iceberg::parse_table_updates(updates.as_array())});
  });
  TableChange change = setting(table_, "a");
  change.requirements = {iceberg::AssertLastAssignedFieldId{0}};
  EXPECT_THAT([&] { commit_table(catalog_, {}, change); }, refused(ErrorKind::commit_failed, "Requirement failed"));
  EXPECT_EQ(settings(table_), "");
  EXPECT_THAT(files(table_, "metadata"), SizeIs(2));
}

TEST_F(WritePaths, ACommitThatADropOvertakesIsRefused) {
  hooked_.once(after_publish, [&] { drop_entry(other_, {}, table_); });
  EXPECT_THAT([&] { commit_table(catalog_, {}, setting(table_, "a")); }, refused(ErrorKind::no_such_table, "orders"));
  EXPECT_FALSE(find_entry(other_, table_.name));
  EXPECT_THAT(files(table_, "metadata"), SizeIs(1));
}

TEST_F(WritePaths, ACommitWhoseFileFailsChangesNothing) {
  for (const HookedStore::Moment moment : {before_publish, after_publish}) {
    hooked_.once(moment, fill_disk);
    EXPECT_THAT([&] { commit_table(catalog_, {}, setting(table_, "a")); }, refused(ErrorKind::disk_full, "full"));
    EXPECT_THAT(files(table_, "metadata"), SizeIs(1));
  }
  commit_table(catalog_, {}, setting(table_, "b"));
  EXPECT_EQ(settings(table_), "b");
}

TEST_F(WritePaths, ATransactionWhoseLastFileFailsChangesNoTable) {
  const Entry second = create("returns");
  hooked_.once(after_publish, fill_disk, 1);
  EXPECT_THAT([&] { commit_tables(catalog_, {}, std::array{setting(table_, "a"), setting(second, "a")}); },
              refused(ErrorKind::disk_full, "full"));
  for (const Entry& table : {table_, second}) {
    EXPECT_EQ(settings(table), "");
    EXPECT_THAT(files(table, "metadata"), SizeIs(1));
  }
}

TEST_F(WritePaths, ATransactionThatLosesOneSwapIsAppliedOnceToEachTable) {
  const Entry second = create("returns");
  hooked_.once(after_publish, [&] { commit_table(other_, {}, setting(second, "b")); }, 1);
  commit_tables(catalog_, {}, std::array{setting(table_, "a"), setting(second, "a")});
  EXPECT_EQ(settings(table_) + ' ' + settings(second), "a ab");
  EXPECT_THAT(files(table_, "metadata"), SizeIs(2));
}

TEST_F(WritePaths, ACommitStandsWhenItsRecordCannotBeWritten) {
  hooked_.once(before_publish, fill_disk, 1);
  const Entry second = create("returns");
  EXPECT_TRUE(find_entry(other_, second.name));
  EXPECT_FALSE(disk_.open({"lake", second.id + ".json"}));
  refresh_all_records(catalog_);
  EXPECT_TRUE(disk_.open({"lake", second.id + ".json"}));
}

TEST_F(WritePaths, ARefusedCommitInABatchLeavesNothingOfItself) {
  std::vector changes{setting(table_, "b"), setting(table_, "x"), setting(table_, "y"), setting(table_, "c")};
  changes[1].updates.emplace_back(iceberg::SetCurrentSchema{7});
  changes[2].requirements = {iceberg::AssertCurrentSchemaId{7}};
  std::vector<std::future<Loaded>> replies = commit_as_batch(changes);
  EXPECT_TRUE(replies[0].get().metadata->table().properties.contains("set.b"));
  EXPECT_THAT([&] { replies[1].get(); }, refused(ErrorKind::invalid, "7"));
  EXPECT_THAT([&] { replies[2].get(); }, refused(ErrorKind::commit_failed, "Requirement failed"));
  EXPECT_TRUE(replies[3].get().metadata->table().properties.contains("set.c"));
  EXPECT_EQ(settings(table_), "abc");
}

TEST_F(WritePaths, ACommitThatFailsTheSharedSwapFailsAlone) {
  const std::string statistics = R"([{"action":"set-partition-statistics","partition-statistics":{"snapshot-id":1,)"
                                 R"("file-size-in-bytes":1,"statistics-path":")" +
                                 table_.location() + R"(/absent"}}])";
  std::vector changes{setting(table_, "b"), setting(table_, "x"), setting(table_, "c")};
  changes[1].updates.push_back(iceberg::parse_table_updates(parse_json(statistics, "Updates").as_array()).at(0));
  std::vector<std::future<Loaded>> replies = commit_as_batch(changes);
  EXPECT_NO_THROW(replies[0].get());
  EXPECT_THAT([&] { replies[1].get(); }, refused(ErrorKind::invalid, "absent does not exist"));
  EXPECT_NO_THROW(replies[2].get());
  EXPECT_EQ(settings(table_), "abc");
}

TEST_F(WritePaths, AnObjectWhosePublishFailsIsNotSeenAndCanBeSentAgain) {
  for (const HookedStore::Moment moment : {before_publish, after_publish}) {
    hooked_.once(moment, fill_disk);
    EXPECT_THAT([&] { put(catalog_, "first"); }, refused(ErrorKind::disk_full, "full"));
    EXPECT_EQ(stored(), std::nullopt);
    store_.write([&](sql::Session& session) {
      EXPECT_EQ(retain_objects(session, table_, std::vector<std::string>{"data/a"}), "data/a");
    });
  }
  put(catalog_, "first");
  EXPECT_EQ(stored(), "first");
}

TEST_F(WritePaths, RecoveryFreesTheKeyOfAWriteThatNeverFinished) {
  hooked_.once(after_publish, fill_disk);
  EXPECT_THAT([&] { put(catalog_, "first"); }, refused(ErrorKind::disk_full, "full"));
  discard_claims(catalog_);
  EXPECT_THAT(files(table_, "data"), IsEmpty());
  put(catalog_, "second");
  EXPECT_EQ(stored(), "second");
}

TEST_F(WritePaths, AWriteUnderWayHoldsItsKeyAgainstOtherBytes) {
  hooked_.once(before_publish, [&] {
    EXPECT_THAT([&] { put(other_, "second"); }, refused(ErrorKind::already_exists, "write-once"));
    EXPECT_EQ(stored(), std::nullopt);
    put(other_, "first");
    EXPECT_EQ(stored(), "first");
  });
  put(catalog_, "first");
  EXPECT_EQ(stored(), "first");
}

TEST_F(WritePaths, AWriteIntoATableThatIsFreedMeanwhileLeavesNoFile) {
  hooked_.once(before_publish, [&] { free_entry(other_, {}, drop_entry(other_, {}, table_)); });
  EXPECT_THAT([&] { put(catalog_, "late"); }, refused(ErrorKind::forbidden, "was dropped"));
  EXPECT_THAT(files(table_, "data"), IsEmpty());
}

TEST_F(WritePaths, ACommitRevivesAFileThatAClientDeleted) {
  const auto state = [&] {
    return store_.read([](sql::Session& session) {
      return session.one("SELECT state FROM objects WHERE path = 'data/a'", {}, &sql::Row::text);
    });
  };
  put(catalog_, "first");
  delete_objects(catalog_, std::array{ObjectAddress{table_, "data/a"}});
  EXPECT_EQ(state(), "deleted");
  Draft draft{.entry = table_, .needed_paths = {"data/a"}};
  EXPECT_TRUE(publish(catalog_, {&draft, 1}, [](sql::Session&) {}));
  EXPECT_EQ(state(), "live");
}

}  // namespace
}  // namespace nilas::catalog
