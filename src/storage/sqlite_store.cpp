#include "storage/sqlite_store.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/log.h"
#include "storage/failed_syncs.h"
#include "storage/folder.h"
#include "storage/schema.h"

namespace nilas::storage {
namespace {

constexpr std::size_t most_sqlite_readers = 64;

std::unique_ptr<sql::Session> open_reader(const std::string& file) {
  auto session = std::make_unique<sql::SqliteSession>(file);
  session->execute_script("PRAGMA query_only = ON");
  return session;
}

/// After a failed sync the system shows pages that it will never store. Whatever followed them in the log would be
/// lost at a power cut, so they are written again. This also syncs what a killed process had written.
void rewrite_log(const std::filesystem::path& database) {
  const Folder folder(database.parent_path());
  File log = folder.open_to_change(database.filename().string() + "-wal");
  if (const std::string contents = log.read_all(); !contents.empty()) {
    log.write(0, contents);
    log.sync();
  }
  // For the names of the database and its log.
  folder.sync();
}

}  // namespace

SqliteStore::SqliteStore(std::string file, std::int64_t log_pages)
    : file_(std::move(file)),
      log_pages_(log_pages),
      readers_(most_sqlite_readers, [this] { return open_reader(file_); }) {
  write([](sql::Session& session) {
    update_schema(session, "SELECT COUNT(*) FROM sqlite_schema WHERE name IN ('buckets', 'format')", std::identity{});
  });
}

SqliteStore::~SqliteStore() {
  readers_.while_closed([] {});
  if (writer_) writer_->checkpoint_on_close(true);
}

void SqliteStore::empty_log() {
  open_writer();
  writer_->execute_script("PRAGMA wal_checkpoint(TRUNCATE)");
}

void SqliteStore::copy_to(const std::string& file) const {
  sql::SqliteSession(file_).execute("VACUUM INTO ?1", {file});
}

std::vector<std::string> SqliteStore::find_damage() {
  std::vector<std::string> faults =
      read([](sql::Session& session) { return session.all("PRAGMA integrity_check(20)", {}, &sql::Row::text); });
  std::erase(faults, "ok");
  return faults;
}

/// Unless it is open, and no sync has failed since.
void SqliteStore::open_writer() {
  if (writer_ && failed_syncs_seen_ == failed_file_system_syncs) return;
  writer_.reset();
  // With no session open, the next one reads the log from its start and keeps only what is whole.
  readers_.while_closed([&] {
    failed_syncs_seen_ = failed_file_system_syncs;
    auto session = std::make_unique<sql::SqliteSession>(file_);
    session->execute_script(
        "PRAGMA journal_mode = WAL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;"
        "PRAGMA journal_size_limit = 16777216; BEGIN IMMEDIATE");
    rewrite_log(std::filesystem::absolute(file_));
    session->execute("COMMIT");
    writer_ = std::move(session);
    set_durability(Durability::synced);
  });
}

void SqliteStore::run_batch(std::span<Write* const> batch) {
  try {
    open_writer();
    commit_batch(batch);
  } catch (const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    is_full_ |= error != nullptr && error->kind() == ErrorKind::disk_full;
    for (Write* each : batch) each->failure = std::current_exception();
  }
  try {
    tidy_up();
  } catch (const Error& error) {
    log::at(log::Level::error, "{}", error.what());
    // The step that failed may have been a sync.
    if (error.kind() != ErrorKind::disk_full) writer_.reset();
  }
}

void SqliteStore::set_durability(Durability durability) {
  writer_->execute_script(durability == Durability::synced ? "PRAGMA synchronous = FULL"
                                                           : "PRAGMA synchronous = NORMAL");
  writer_durability_ = durability;
}

void SqliteStore::commit_batch(std::span<Write* const> batch) {
  const bool synced = std::ranges::contains(batch, Durability::synced, &Write::durability);
  if (const Durability wanted = synced ? Durability::synced : Durability::lazy; wanted != writer_durability_) {
    set_durability(wanted);
  }
  writer_->execute("BEGIN IMMEDIATE");
  for (Write* each : batch) apply(*each);
  try {
    writer_->execute("COMMIT");
  } catch (const Error& error) {
    // A commit record that was written in part can still be whole, by the bytes that were there before.
    is_full_ = error.kind() == ErrorKind::disk_full;
    if (!is_full_) writer_.reset();
    fail(ErrorKind::state_unknown, "The change may or may not have been stored. {}", error.what());
  }
}

void SqliteStore::apply(Write& write) {
  writer_->execute("SAVEPOINT change");
  try {
    (*write.change)(*writer_);
  } catch (...) {
    // After some failures of the disk, SQLite has already undone the whole batch.
    if (!writer_->in_transaction()) throw;
    write.failure = std::current_exception();
    writer_->execute("ROLLBACK TO change");
  }
  writer_->execute("RELEASE change");
}

void SqliteStore::tidy_up() {
  open_writer();
  if (writer_->in_transaction()) writer_->execute("ROLLBACK");
  // On a full disk, a log that starts over needs no more room.
  if (std::exchange(is_full_, false) || writer_->log_pages() >= log_pages_) writer_->execute("PRAGMA wal_checkpoint");
}

}  // namespace nilas::storage
