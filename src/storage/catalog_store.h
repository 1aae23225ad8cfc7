#pragma once

#include <exception>

#include "base/batcher.h"
#include "storage/session_pool.h"

namespace nilas::storage {

enum class Durability : std::uint8_t {
  /// On disk before `write` returns and before any reader sees it.
  synced,
  /// Survives the process, but a power cut may undo it until a later write is synced.
  lazy,
};

/// Carries messages between the servers that share a store. Any may be lost. Thread-safe.
class Channel {
 public:
  struct Listener {
    std::function<void(std::string_view message)> receive;
    /// Called about once a second.
    std::function<void()> tick;
  };

  virtual ~Channel() = default;
  /// To every other server, in order. It does not wait. A message can have 3,500 bytes.
  virtual void send(std::string message) = 0;
};

/// The rows that say what exists, in the tables of schema/. Thread-safe.
class CatalogStore {
 public:
  using Change = std::function<void(sql::Session&)>;

  CatalogStore() = default;
  CatalogStore(const CatalogStore&) = delete;
  CatalogStore& operator=(const CatalogStore&) = delete;
  virtual ~CatalogStore() = default;

  /// Returns `query(session)`. Each statement sees every write that has returned. `query` must not use the store.
  template <typename Query>
  auto read(const Query& query) {
    const SessionPool::Lease lease = reader();
    return query(*lease);
  }

  /// Runs `change` as one serializable transaction, perhaps on another thread; writes that wait together share a sync.
  /// It may be undone and run again, so it must not build on what it left outside the store. What it throws undoes it
  /// and is thrown here. Only after `state_unknown` may a failed change have taken effect.
  void write(const Change& change, Durability durability = Durability::synced) {
    Write job{.change = &change, .durability = durability};
    writes_.submit(job, [this](std::span<Write* const> batch) { run_batch(batch); });
    if (job.failure) std::rethrow_exception(job.failure);
  }

  /// Whether other servers may be using it.
  [[nodiscard]] virtual bool is_shared() const = 0;
  /// Null unless it is shared. The listener is called on the channel's own thread, and must not throw.
  virtual std::unique_ptr<Channel> open_channel(Channel::Listener listener) = 0;
  /// Writes the rows, as they are at one moment, to a new SQLite file, which is not synced. Writers go on meanwhile.
  virtual void copy_to(const std::string& file) const = 0;
  /// What is wrong with its own structure, as far as it can tell.
  virtual std::vector<std::string> find_damage() = 0;

 protected:
  struct Write {
    const Change* change;
    Durability durability;
    std::exception_ptr failure;
  };

 private:
  virtual SessionPool::Lease reader() = 0;
  /// Sets the failure of each that fails, and throws nothing.
  virtual void run_batch(std::span<Write* const> batch) = 0;

  Batcher<Write> writes_;
};

}  // namespace nilas::storage
