#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "storage/sql.h"

namespace nilas::storage {

/// Sessions that are opened when they are first needed, and used in turn. Thread-safe.
class SessionPool {
 public:
  struct Return {
    /// Null for a session that is only lent.
    SessionPool* pool;
    void operator()(sql::Session* session) const;
  };
  using Lease = std::unique_ptr<sql::Session, Return>;

  /// It keeps four for each core, within 8 and `most`.
  SessionPool(std::size_t most, std::function<std::unique_ptr<sql::Session>()> open);

  /// Waits while all are in use.
  Lease lease();
  /// Waits for those in use, closes all, and opens none until `meanwhile` has ended.
  void while_closed(const std::function<void()>& meanwhile);

 private:
  std::size_t most_;
  std::function<std::unique_ptr<sql::Session>()> open_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<sql::Session>> idle_;
  std::size_t count_ = 0;
  bool closing_ = false;
};

}  // namespace nilas::storage
