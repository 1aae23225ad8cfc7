#include "storage/catalog_store.h"

#include <algorithm>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "base/log.h"
#include "storage/failed_syncs.h"
#include "storage/folder.h"

namespace nilas::storage {
namespace {

constexpr auto schema_steps = std::to_array<const char*>({
#include "storage/schema/1.sql.inc"
    ,
#include "storage/schema/2.sql.inc"
});

std::size_t most_readers() {
  static const std::size_t count = std::size_t{4} * std::clamp(std::thread::hardware_concurrency(), 2U, 16U);
  return count;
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

CatalogStore::CatalogStore(std::string file, std::int64_t log_pages) : file_(std::move(file)), log_pages_(log_pages) {
  open_writer();
  const std::int64_t version =
      writer_->one("SELECT COUNT(*) FROM sqlite_schema WHERE name IN ('buckets', 'format')", {}, &sql::Row::integer)
          .value_or(0);
  if (version == 2) return;
  write([&](sql::Session& session) {
    for (const char* step : std::span(schema_steps).subspan(version)) session.execute_script(step);
  });
}

CatalogStore::~CatalogStore() {
  idle_readers_.clear();
  if (writer_) writer_->checkpoint_on_close(true);
}

void CatalogStore::empty_log() {
  if (!writer_) open_writer();
  writer_->execute_script("PRAGMA wal_checkpoint(TRUNCATE)");
}

void CatalogStore::copy_to(const std::string& file) const {
  sql::Session(file_).execute("VACUUM INTO ?1", {file});
}

void CatalogStore::open_writer() {
  // With no session open, the next one reads the log from its start and keeps only what is whole.
  std::unique_lock lock(readers_mutex_);
  closing_readers_ = true;
  reader_returned_.wait(lock, [&] { return idle_readers_.size() == reader_count_; });
  idle_readers_.clear();
  reader_count_ = 0;
  closing_readers_ = false;
  reader_returned_.notify_all();

  failed_syncs_seen_ = failed_file_system_syncs;
  auto session = std::make_unique<sql::Session>(file_);
  session->execute_script(
      "PRAGMA journal_mode = WAL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;"
      "PRAGMA journal_size_limit = 16777216; BEGIN IMMEDIATE");
  rewrite_log(std::filesystem::absolute(file_));
  session->execute("COMMIT");
  writer_ = std::move(session);
  set_durability(Durability::synced);
}

void CatalogStore::write(const std::function<void(sql::Session&)>& change, Durability durability) {
  Write job{.change = &change, .durability = durability};
  writes_.submit(job, [this](std::span<Write* const> batch) { run_batch(batch); });
  if (job.failure) std::rethrow_exception(job.failure);
}

void CatalogStore::run_batch(std::span<Write* const> batch) {
  try {
    if (failed_syncs_seen_ != failed_file_system_syncs) writer_.reset();
    if (!writer_) open_writer();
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

void CatalogStore::set_durability(Durability durability) {
  writer_->execute_script(durability == Durability::synced ? "PRAGMA synchronous = FULL"
                                                           : "PRAGMA synchronous = NORMAL");
  writer_durability_ = durability;
}

void CatalogStore::commit_batch(std::span<Write* const> batch) {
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

void CatalogStore::apply(Write& write) {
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

void CatalogStore::tidy_up() {
  if (!writer_) open_writer();
  if (writer_->in_transaction()) writer_->execute("ROLLBACK");
  // On a full disk, a log that starts over needs no more room.
  if (std::exchange(is_full_, false) || writer_->log_pages() >= log_pages_) writer_->execute("PRAGMA wal_checkpoint");
}

CatalogStore::Lease CatalogStore::lease_reader() {
  std::unique_lock lock(readers_mutex_);
  reader_returned_.wait(
      lock, [&] { return !closing_readers_ && (!idle_readers_.empty() || reader_count_ < most_readers()); });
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
  store->closing_readers_ ? store->reader_returned_.notify_all() : store->reader_returned_.notify_one();
}

}  // namespace nilas::storage
