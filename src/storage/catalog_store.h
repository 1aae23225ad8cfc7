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

/// The rows that say what exists: SQLite, with the tables of schema.sql. Thread-safe.
class CatalogStore {
 public:
  /// Creates the file and its tables if need be.
  explicit CatalogStore(std::string file);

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
  void commit_batch(std::span<Write* const> batch);
  void apply(Write& write);

  std::string file_;
  sql::Session writer_;
  Durability writer_durability_ = Durability::synced;
  Batcher<Write> writes_;

  std::mutex readers_mutex_;
  std::condition_variable reader_returned_;
  std::vector<std::unique_ptr<sql::Session>> idle_readers_;
  std::size_t reader_count_ = 0;
};

}  // namespace nilas::storage
