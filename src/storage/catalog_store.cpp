#include "storage/catalog_store.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/log.h"

namespace nilas::storage {
namespace {

constexpr const char* schema =
#include "storage/schema.sql.inc"
    ;

std::size_t most_readers() {
  static const std::size_t count = std::size_t{4} * std::clamp(std::thread::hardware_concurrency(), 2U, 16U);
  return count;
}

void commit(sql::Session& session) {
  try {
    session.execute("COMMIT");
  } catch (const Error& error) {
    // A commit record that did not fit was not written. One whose sync failed may still be found after a restart.
    if (error.kind() == ErrorKind::disk_full) throw;
    fail(ErrorKind::state_unknown, "The change may or may not have been stored. {}", error.what());
  }
}

/// A transaction that it cannot end fails the next batch, which tries again.
void roll_back(sql::Session& session) {
  try {
    if (session.in_transaction()) session.execute("ROLLBACK");
  } catch (const Error& error) {
    log::at(log::Level::error, "A failed transaction could not be undone. {}", error.what());
  }
}

}  // namespace

CatalogStore::CatalogStore(std::string file) : file_(std::move(file)), writer_(file_) {
  // The checkpoint syncs what a killed process had written but not synced, before anyone can build on it.
  writer_.execute_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;"
      "PRAGMA journal_size_limit = 67108864; PRAGMA wal_checkpoint;");
  if (writer_.exists("SELECT 1 FROM sqlite_schema LIMIT 1")) return;
  write([](sql::Session& session) { session.execute_script(schema); });
}

void CatalogStore::write(const std::function<void(sql::Session&)>& change, Durability durability) {
  Write job{.change = &change, .durability = durability};
  writes_.submit(job, [this](std::span<Write* const> batch) {
    try {
      commit_batch(batch);
    } catch (...) {
      for (Write* each : batch) each->failure = std::current_exception();
      roll_back(writer_);
    }
  });
  if (job.failure) std::rethrow_exception(job.failure);
}

void CatalogStore::commit_batch(std::span<Write* const> batch) {
  const bool synced = std::ranges::contains(batch, Durability::synced, &Write::durability);
  if (synced != (writer_durability_ == Durability::synced)) {
    writer_.execute_script(synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    writer_durability_ = synced ? Durability::synced : Durability::lazy;
  }
  writer_.execute("BEGIN IMMEDIATE");
  for (Write* each : batch) apply(*each);
  commit(writer_);
}

void CatalogStore::apply(Write& write) {
  writer_.execute("SAVEPOINT change");
  try {
    (*write.change)(writer_);
  } catch (...) {
    // After some failures of the disk, SQLite has already undone the whole batch.
    if (!writer_.in_transaction()) throw;
    write.failure = std::current_exception();
    writer_.execute("ROLLBACK TO change");
  }
  writer_.execute("RELEASE change");
}

CatalogStore::Lease CatalogStore::lease_reader() {
  std::unique_lock lock(readers_mutex_);
  reader_returned_.wait(lock, [&] { return !idle_readers_.empty() || reader_count_ < most_readers(); });
  if (idle_readers_.empty()) {
    auto session = std::make_unique<sql::Session>(file_);
    session->execute_script("PRAGMA query_only = ON");
    idle_readers_.push_back(std::move(session));
    ++reader_count_;
  }
  Lease lease(idle_readers_.back().release(), ReturnReader{this});
  idle_readers_.pop_back();
  return lease;
}

void CatalogStore::ReturnReader::operator()(sql::Session* session) const {
  const std::scoped_lock lock(store->readers_mutex_);
  store->idle_readers_.emplace_back(session);
  store->reader_returned_.notify_one();
}

}  // namespace nilas::storage
