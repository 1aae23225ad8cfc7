#include "storage/catalog_store.h"

#include <thread>

#include "support/back_ends.h"
#include "support/errors.h"
#include "support/scratch_folder.h"

namespace nilas::storage {
namespace {

std::int64_t count_rows(CatalogStore& store, std::string_view value) {
  return store.read([&](sql::Session& session) {
    return session.one("SELECT COUNT(*) FROM tags WHERE value = ?1", {value}, &sql::Row::integer).value_or(-1);
  });
}

void insert(sql::Session& session, int writer, int turn, std::string_view value) {
  session.execute("INSERT INTO tags VALUES (?1, ?2, ?3)", {std::to_string(writer), std::to_string(turn), value});
}

TEST(CatalogStore, AChangeThatThrowsIsUndoneAndThoseThatShareItsBatchAreNot) {
  const ScratchFolder scratch;
  const std::unique_ptr<CatalogStore> opened = open_tested_store(scratch);
  CatalogStore& store = *opened;
  std::vector<std::jthread> threads;
  for (int writer = 0; writer < 4; ++writer) {
    threads.emplace_back([&, writer] {
      for (int turn = 0; turn < 20; ++turn) {
        store.write([&](sql::Session& session) { insert(session, writer, turn, "kept"); });
      }
    });
    threads.emplace_back([&, writer] {
      const auto change = [&](sql::Session& session) {
        insert(session, writer, -1, "undone");
        refuse("No, {}", writer);
      };
      for (int turn = 0; turn < 20; ++turn) {
        EXPECT_THAT([&] { store.write(change); }, refused(ErrorKind::invalid, "No, " + std::to_string(writer)));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(count_rows(store, "kept"), 80);
  EXPECT_EQ(count_rows(store, "undone"), 0);
}

TEST(CatalogStore, AStatementThatFailsUndoesOnlyItsOwnChange) {
  const ScratchFolder scratch;
  const std::unique_ptr<CatalogStore> store = open_tested_store(scratch);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int writer = 0; writer < 4; ++writer) {
    threads.emplace_back([&, writer] {
      for (int turn = 0; turn < 5; ++turn) {
        const auto change = [&](sql::Session& session) { insert(session, writer, turn, "once"); };
        store->write(change);
        EXPECT_THROW(store->write(change), Error);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(count_rows(*store, "once"), 20);
}

TEST(CatalogStore, ReadersWithOneStatementEachGetTheirOwnCurrentAnswer) {
  const ScratchFolder scratch;
  const std::unique_ptr<CatalogStore> store = open_tested_store(scratch);
  std::atomic<int> written = 0;
  std::vector<std::jthread> readers;
  readers.reserve(8);
  for (int reader = 0; reader < 8; ++reader) {
    readers.emplace_back([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const int least = written;
        EXPECT_GE(count_rows(*store, "fresh"), least);
        EXPECT_EQ(count_rows(*store, "other"), 0);
      }
    });
  }
  for (; written < 50; ++written) store->write([&](sql::Session& session) { insert(session, 0, written, "fresh"); });
}

TEST(CatalogStore, AnyBytesAreKeptAndSortAsBytes) {
  const ScratchFolder scratch;
  const std::unique_ptr<CatalogStore> store = open_tested_store(scratch);
  const std::vector<std::string> sorted{"", std::string(1, '\0'), "'; --", "B", "\\x41", "a", "北", "\xff"};
  store->write([&](sql::Session& session) {
    for (const std::string& name : sorted) session.execute("INSERT INTO tags VALUES ('bytes', ?1, '')", {name});
  });
  const auto names = [](sql::Session& session) {
    return session.all("SELECT name FROM tags WHERE resource = 'bytes' ORDER BY name", {}, &sql::Row::text);
  };
  EXPECT_EQ(store->read(names), sorted);
  store->copy_to(scratch / "copy.db");
  EXPECT_EQ(SqliteStore(scratch / "copy.db").read(names), sorted);
}

TEST(CatalogStore, AFullStoreRefusesClearlyAndRecovers) {
  const ScratchFolder scratch;
  SqliteStore store(scratch / "catalog.db");
  const std::string large(100'000, 'x');
  const auto grow = [&] { store.write([&](sql::Session& session) { insert(session, 0, 0, large); }); };
  store.write([](sql::Session& session) { session.execute_script("PRAGMA max_page_count = 1"); });
  EXPECT_THAT(grow, refused(ErrorKind::disk_full, "full"));
  store.write([](sql::Session& session) { session.execute_script("PRAGMA max_page_count = 100000"); });
  grow();
  EXPECT_EQ(count_rows(store, large), 1);
}

}  // namespace
}  // namespace nilas::storage
