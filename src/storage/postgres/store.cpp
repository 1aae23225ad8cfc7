#include "storage/postgres/store.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "base/error.h"
#include "base/log.h"
#include "storage/leases.h"
#include "storage/postgres/channel.h"
#include "storage/schema.h"
#include "storage/sqlite_store.h"

namespace nilas::storage {
namespace {

using Use = sql::PostgresSession::Use;

/// The number spells "nilas".
constexpr const char* take_turn = "SELECT pg_advisory_xact_lock(474215113075)";
/// A server that is paused, or cut off, in the middle of a transaction would keep all the others waiting.
constexpr const char* end_stalled_turn =
    "SELECT pg_terminate_backend(pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid) "
    "WHERE l.locktype = 'advisory' AND l.granted AND (l.classid::bigint << 32 | l.objid::bigint) = 474215113075 "
    "AND a.datname = current_database() AND a.wait_event IN ('ClientRead', 'ClientWrite') "
    "AND a.state_change < clock_timestamp() - interval '5 seconds'";

/// A stamp is not a count, so that none comes again after the database has been restored to an earlier time.
constexpr const char* stamp_entries = R"(
CREATE OR REPLACE FUNCTION stamp_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE stamp bigint := hashtextextended(pg_current_xact_id() || ' ' || now(), 0);
BEGIN
  UPDATE nilas.installation SET entries_stamp = stamp WHERE entries_stamp <> stamp;
  RETURN NULL;
END $$;
CREATE TRIGGER stamp_entries AFTER INSERT OR UPDATE OR DELETE ON entries EXECUTE FUNCTION stamp_entries())";

std::string in_postgres_dialect(std::string script) {
  for (const auto& [from, to] :
       {std::pair{" WITHOUT ROWID", ""}, {" TEXT", " BYTEA"}, {" BLOB", " BYTEA"}, {" INTEGER", " BIGINT"}})
    boost::algorithm::replace_all(script, from, to);
  return script;
}

}  // namespace

PostgresStore::PostgresStore(std::string url) : url_(std::move(url)), writer_(url_, Use::transactions), readers_(url_) {
  try {
    writer_.count("SELECT 1");
  } catch (const Error& error) {
    refuse("Cannot use the database of --catalog. {}", error.what());
  }
  write([](sql::Session& session) {
    // Asking first lets a user who may not create schemas work in one that was made for it.
    if (!session.exists("SELECT 1 FROM pg_namespace WHERE nspname = 'nilas'"))
      session.execute_script("CREATE SCHEMA nilas");
    update_schema(session,
                  "SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'nilas' AND tablename IN ('buckets', 'format')",
                  in_postgres_dialect);
    if (!session.exists("SELECT 1 FROM pg_trigger WHERE tgname = 'stamp_entries' AND tgrelid = 'entries'::regclass"))
      session.execute_script(stamp_entries);
  });
}

void PostgresStore::begin() {
  if (writer_.has_failed()) {
    writer_.reset();
    writer_.count(end_stalled_turn);
  }
  writer_.execute("BEGIN");
  writer_.execute("SET LOCAL lock_timeout = '2s'");
  writer_.execute(take_turn);
}

void PostgresStore::apply(Write& write, bool is_alone) {
  write.failure = nullptr;
  if (!is_alone) writer_.execute("SAVEPOINT change");
  try {
    (*write.change)(writer_);
  } catch (...) {
    if (writer_.has_failed()) throw;
    write.failure = std::current_exception();
    if (!is_alone) writer_.execute("ROLLBACK TO change");
  }
  if (!is_alone) writer_.execute("RELEASE change");
}

void PostgresStore::try_batch(std::span<Write* const> batch) {
  begin();
  // With the turn in hand, the earlier transaction has ended, one way or the other.
  const bool is_done = unsettled_ && lease_holder(writer_, mark_name_) == unsettled_;
  if (!is_done) {
    unsettled_.reset();
    for (Write* each : batch) apply(*each, batch.size() == 1);
  }
  if (is_done || std::ranges::all_of(batch, [](const Write* each) { return each->failure != nullptr; })) {
    writer_.count("ROLLBACK");
  } else {
    unsettled_ = std::to_string(++batches_);
    put_lease(writer_, mark_name_, *unsettled_, day_ms);
    writer_.count("COMMIT");
  }
  unsettled_.reset();
}

void PostgresStore::run_batch(std::span<Write* const> batch) {
  std::exception_ptr failure;
  bool may_be_one_writes_fault = false;
  try {
    sql::wait_for_postgres([&] {
      const bool was_settled = !unsettled_;
      try {
        try_batch(batch);
      } catch (const Error& error) {
        // PostgreSQL refused a statement, and so undid them all.
        may_be_one_writes_fault = error.kind() != ErrorKind::overloaded && was_settled;
        if (may_be_one_writes_fault) unsettled_.reset();
        log::at(log::Level::debug, "{}", error.what());
        throw;
      }
    });
    return;
  } catch (const std::exception& error) {
    failure =
        std::exchange(unsettled_, std::nullopt)
            ? std::make_exception_ptr(Error(ErrorKind::state_unknown,
                                            std::string("The change may or may not have been stored. ") + error.what()))
            : std::current_exception();
    writer_.reset();
  }
  for (Write* const& each : batch) {
    each->failure = failure;
    if (may_be_one_writes_fault && batch.size() > 1) run_batch({&each, 1});
  }
}

void PostgresStore::check_is_unused() {
  if (!read([](sql::Session& session) { return session.exists("SELECT 1 FROM installation"); })) return;
  refuse(
      "The database of --catalog holds an installation already. Use a new one or, if nothing in it is wanted, run: "
      "DROP SCHEMA nilas CASCADE");
}

void PostgresStore::fill_from(const std::string& file) {
  sql::SqliteSession source(file);
  write([&](sql::Session& session) {
    if (session.exists("SELECT 1 FROM installation"))
      refuse("A server has started on the database of --catalog meanwhile");
    copy_rows(source, [&](const std::string& select, const auto& visit) { source.each(select, {}, visit); }, session);
  });
}

void PostgresStore::copy_to(const std::string& file) const {
  sql::PostgresSession source(url_, Use::transactions);
  source.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  const ReadTable read_in_pieces = [&](const std::string& select, const std::function<void(sql::Row&)>& visit) {
    // A prepared FETCH keeps the shape of its first rows, so each table has a cursor of its own name.
    const std::string cursor = "all_" + select.substr(select.rfind(' ') + 1);
    source.execute_script("DECLARE " + cursor + " NO SCROLL CURSOR FOR " + select);
    for (bool more = true; std::exchange(more, false);) {
      source.each("FETCH 1000 FROM " + cursor, {}, [&](sql::Row& row) {
        more = true;
        visit(row);
      });
    }
  };
  SqliteStore target(file);
  target.write([&](sql::Session& session) { copy_rows(session, read_in_pieces, session); });
  target.empty_log();
}

std::unique_ptr<Channel> PostgresStore::open_channel(Channel::Listener listener) {
  return open_postgres_channel(url_, std::move(listener));
}

}  // namespace nilas::storage
