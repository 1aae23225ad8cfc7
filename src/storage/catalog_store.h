#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>

#include "base/batcher.h"
#include "storage/sql.h"

namespace nilas::storage {

enum class Durability : std::uint8_t {
  /// On disk before `write` returns and before any reader sees it.
  synced,
  /// Survives the process, but a power cut may undo it until a later write is synced.
  lazy,
};

inline constexpr std::int64_t usual_log_pages = 2000;

/// The rows that say what exists: SQLite, with the tables of schema.sql. Thread-safe.
class CatalogStore {
 public:
  /// Creates the file and its tables if need be. The log is moved into the file when it has `log_pages`.
  explicit CatalogStore(std::string file, std::int64_t log_pages = usual_log_pages);
  CatalogStore(const CatalogStore&) = delete;
  CatalogStore& operator=(const CatalogStore&) = delete;
  ~CatalogStore();

  /// Moves the log into the file, which then holds everything by itself. Only while no other thread or process has it.
  void empty_log();
  /// Writes the rows, as they are at one moment, to a new file, which is not synced. Writers go on meanwhile.
  void copy_to(const std::string& file) const;

  /// Returns `query(session)`. Each statement sees every write that has returned. `query` must not use the store.
  template <typename Query>
  auto read(const Query& query) {
    const Lease lease = lease_reader();
    return query(*lease);
  }

  /// Runs `change` as one serializable transaction, perhaps on another thread; writes that wait together share a sync.
  /// What it throws undoes it and is thrown here. Only after `state_unknown` may a failed change have taken effect.
  void write(const std::function<void(sql::Session&)>& change, Durability durability = Durability::synced);

 private:
  struct Write {
    const std::function<void(sql::Session&)>* change;
    Durability durability;
    std::exception_ptr failure;
  };
  struct ReturnReader {
    CatalogStore* store;
    void operator()(sql::Session* session) const;
  };
  using Lease = std::unique_ptr<sql::Session, ReturnReader>;

  Lease lease_reader();
  void open_writer();
  void run_batch(std::span<Write* const> batch);
  void set_durability(Durability durability);
  void commit_batch(std::span<Write* const> batch);
  void apply(Write& write);
  void tidy_up();

  std::string file_;
  std::int64_t log_pages_;
  /// Null from a failed sync until the log has been made whole again.
  std::unique_ptr<sql::Session> writer_;
  Durability writer_durability_ = Durability::synced;
  bool is_full_ = false;
  /// `failed_file_system_syncs`, as it was before the log was last made whole.
  std::uint32_t failed_syncs_seen_ = 0;
  Batcher<Write> writes_;

  std::mutex readers_mutex_;
  std::condition_variable reader_returned_;
  std::vector<std::unique_ptr<sql::Session>> idle_readers_;
  std::size_t reader_count_ = 0;
  bool closing_readers_ = false;
};

}  // namespace nilas::storage
