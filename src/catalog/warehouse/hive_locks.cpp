#include "catalog/warehouse/hive_locks.h"

#include <thread>

#include "base/error.h"
#include "base/log.h"
#include "catalog/entry_rows.h"
#include "catalog/objects.h"

namespace nilas::catalog {
namespace {

constexpr std::int64_t lock_ms = limits::hive_lock_seconds * second_ms;
/// A client that was passed over can still renew or release its lock: Java does so every four minutes.
constexpr std::int64_t lock_row_kept_ms = 10 * minute_ms;
/// A commit takes its client a moment, so other writers do not wait for a lock that is older.
constexpr std::int64_t active_lock_ms = 3 * second_ms;
constexpr std::int64_t other_writers_wait_ms = 10 * second_ms;
constexpr std::chrono::milliseconds lock_look_interval{3};

[[noreturn]] void fail_no_such_lock(std::int64_t id) {
  fail(ErrorKind::not_found, "There is no lock {}: it was released, or its holder was silent for too long", id);
}

bool is_first(sql::Session& session, std::int64_t id, std::int64_t silence_ms) {
  return !session.exists(
      "SELECT 1 FROM hive_locks mine JOIN hive_locks other ON other.target = mine.target AND other.id < mine.id WHERE "
      "mine.id = ?1 AND mine.target <> '' AND other.seen_ms > ?2 LIMIT 1",
      {id, now_ms() - silence_ms});
}

void renew(Catalog& catalog, std::int64_t id) {
  catalog.store.write(
      [&](sql::Session& session) {
        if (session.count("UPDATE hive_locks SET seen_ms = ?2 WHERE id = ?1", {id, now_ms()}) == 0)
          fail_no_such_lock(id);
      },
      storage::Durability::lazy);
}

bool wait_to_be_first(Catalog& catalog, std::int64_t id, std::int64_t silence_ms, std::int64_t wait_ms) {
  const std::int64_t until_ms = now_ms() + wait_ms;
  std::int64_t renewed_ms = now_ms();
  while (!catalog.store.read([&](sql::Session& session) { return is_first(session, id, silence_ms); })) {
    if (now_ms() >= until_ms) return false;
    std::this_thread::sleep_for(lock_look_interval);
    if (now_ms() - renewed_ms < second_ms) continue;
    renew(catalog, id);
    renewed_ms = now_ms();
  }
  return true;
}

}  // namespace

std::int64_t request_hive_lock(Catalog& catalog, std::string_view target, const StringMap& details) {
  std::int64_t id = 0;
  catalog.store.write(
      [&](sql::Session& session) {
        const std::int64_t now = now_ms();
        session.execute("DELETE FROM hive_locks WHERE seen_ms < ?1", {now - lock_row_kept_ms});
        session.each("SELECT COUNT(*), MAX(id) FROM hive_locks", {}, [&](sql::Row& row) {
          if (row.integer() >= limits::hive_locks)
            fail(ErrorKind::overloaded, "There are {} locks already", limits::hive_locks);
          // By the clock, so that a late release cannot hit a newer lock.
          id = std::max(row.integer() + 1, now * limits::hive_locks);
        });
        session.execute("INSERT INTO hive_locks VALUES (?1, ?2, ?3, ?4)", {id, target, now, headers_text(details)});
      },
      storage::Durability::lazy);
  return id;
}

bool await_hive_lock(Catalog& catalog, std::int64_t id, std::int64_t wait_ms) {
  renew(catalog, id);
  return wait_to_be_first(catalog, id, lock_ms, wait_ms);
}

void release_hive_lock(Catalog& catalog, std::int64_t id) {
  catalog.store.write(
      [&](sql::Session& session) {
        if (session.count("DELETE FROM hive_locks WHERE id = ?1", {id}) == 0) fail_no_such_lock(id);
      },
      storage::Durability::lazy);
}

void spend_hive_lock(sql::Session& session, std::string_view target) {
  session.execute(
      "UPDATE hive_locks SET target = '' WHERE id = (SELECT MIN(id) FROM hive_locks WHERE target = ?1 AND seen_ms > "
      "?2)",
      {target, now_ms() - lock_ms});
}

std::vector<HiveLock> list_hive_locks(Catalog& catalog) {
  return catalog.store.read([](sql::Session& session) {
    std::vector<HiveLock> locks =
        session.all("SELECT id, details FROM hive_locks WHERE details <> '' ORDER BY id", {},
                    [](sql::Row& row) { return HiveLock{row.integer(), parse_headers(row.text())}; });
    for (HiveLock& lock : locks) lock.acquired = is_first(session, lock.id, lock_ms);
    return locks;
  });
}

std::shared_ptr<void> queue_among_hive_clients(Catalog& catalog, const std::string& table_id) {
  if (catalog.hive_bucket.empty()) return nullptr;
  const auto attempt = [](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      log::at(log::Level::debug, "A commit goes on without its place among the Hive locks. {}", error.what());
    }
  };
  std::shared_ptr<void> place;
  attempt([&] {
    if (find_entry_by_id(catalog, table_id).value_or(Entry{}).name.bucket != catalog.hive_bucket) return;
    const std::int64_t id = request_hive_lock(catalog, table_id, {});
    place = {nullptr, [&catalog, attempt, id](std::nullptr_t) { attempt([&] { release_hive_lock(catalog, id); }); }};
    wait_to_be_first(catalog, id, active_lock_ms, other_writers_wait_ms);
  });
  return place;
}

}  // namespace nilas::catalog
